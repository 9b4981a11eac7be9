/* Octave's values as Python's, and back. Each function gives NULL with a Python exception set. */

/* Octave copies a new mxArray on its way out, but not an array that it made itself. */
#define COPY_FREE_ENTRIES 4096

static PyObject *sparse_matrix;

static PyObject *view_of(void *data, int type, int axes, npy_intp *shape)
{
    static double nothing;

    return PyArray_New(&PyArray_Type, axes, shape, type, NULL, data ? data : &nothing, 0,
                       NPY_ARRAY_FARRAY_RO, NULL);
}

/* A read-only view. A row or a column has one axis, as MATLAB may deliver it. */
static PyObject *matrix_of(const mxArray *value, mxClassID class, npy_intp size)
{
    static const int types[] = {
        [mxDOUBLE_CLASS] = NPY_DOUBLE, [mxSINGLE_CLASS] = NPY_FLOAT,  [mxLOGICAL_CLASS] = NPY_BOOL,
        [mxINT8_CLASS] = NPY_INT8,     [mxINT16_CLASS] = NPY_INT16,   [mxINT32_CLASS] = NPY_INT32,
        [mxINT64_CLASS] = NPY_INT64,   [mxUINT8_CLASS] = NPY_UINT8,   [mxUINT16_CLASS] = NPY_UINT16,
        [mxUINT32_CLASS] = NPY_UINT32, [mxUINT64_CLASS] = NPY_UINT64};
    npy_intp rows = mxGetM(value), shape[] = {rows, rows ? size / rows : mxGetN(value)};
    int is_vector = size && (rows == 1 || rows == size);

    if (mxIsSparse(value)) {
        mwIndex *starts = mxGetJc(value);
        npy_intp entries = starts[shape[1]], cuts = shape[1] + 1;
        int index = sizeof *starts == 8 ? NPY_INT64 : NPY_INT32;

        return PyObject_CallFunction(sparse_matrix, "NNN(nn)",
                                     view_of(mxGetData(value), types[class], 1, &entries),
                                     view_of(mxGetIr(value), index, 1, &entries),
                                     view_of(starts, index, 1, &cuts), shape[0], shape[1]);
    }
    return view_of(mxGetData(value), types[class], 2 - is_vector, is_vector ? &size : shape);
}

static PyObject *to_python(const mxArray *value, bool outermost);

static PyObject *fields_of(const mxArray *value)
{
    PyObject *fields = PyDict_New();

    for (int i = 0; fields && i < mxGetNumberOfFields(value); i++) {
        PyObject *field = to_python(mxGetFieldByNumber(value, 0, i), false);
        if (!field || PyDict_SetItemString(fields, mxGetFieldNameByNumber(value, i), field))
            Py_CLEAR(fields);
        Py_XDECREF(field);
    }
    return fields;
}

/* In the forms that MATLAB documents: a char row as a str, a real scalar as a float, a real matrix
 * as an array, and a struct as a dict. Unlike MATLAB, it passes a sparse matrix too, and a field of
 * any other type as a tuple of the same emptiness. */
static PyObject *to_python(const mxArray *value, bool outermost)
{
    mxClassID class = mxGetClassID(value);
    npy_intp size = mxGetNumberOfElements(value);
    bool is_numeric = class == mxLOGICAL_CLASS || (mxDOUBLE_CLASS <= class && class <= mxUINT64_CLASS);

    if (size == 1 && is_numeric && !mxIsComplex(value) && !mxIsSparse(value))
        return PyFloat_FromDouble(mxGetScalar(value));
    if (mxGetNumberOfDimensions(value) == 2) {
        if (is_numeric && !mxIsComplex(value))
            return matrix_of(value, class, size);
        if (class == mxCHAR_CLASS && mxGetM(value) == 1)
            return PyUnicode_DecodeFSDefaultAndSize((const char *)mxGetChars(value), size);
        if (class == mxSTRUCT_CLASS && size == 1 && outermost)
            return fields_of(value);
    }
    if (!outermost)
        return Py_BuildValue(size ? "(s)" : "()", mxGetClassName(value));
    return PyErr_Format(PyExc_TypeError, "this %s cannot be passed to Python, which takes real "
                        "matrices, char rows and a struct", mxGetClassName(value));
}

static mxArray *uninitialised(mwSize *shape)
{
    mxArray *sizes, *zeros;

    if (shape[0] * shape[1] < COPY_FREE_ENTRIES && shape[2] == 1)
        return mxCreateUninitNumericMatrix(shape[0], shape[1], mxDOUBLE_CLASS, mxREAL);
    sizes = mxCreateDoubleMatrix(1, 3, mxREAL);
    for (int axis = 0; axis < 3; axis++)
        mxGetPr(sizes)[axis] = shape[axis];
    /* An exception must not pass through here, where the GIL is held. */
    if (mexCallMATLABWithTrap(1, &zeros, 1, &sizes, "zeros"))
        return (mxArray *)PyErr_NoMemory();
    return zeros;
}

static bool is_doubles(PyObject *value)
{
    PyArrayObject *array = (PyArrayObject *)value;

    return PyArray_CheckExact(value) && PyArray_TYPE(array) == NPY_DOUBLE && PyArray_NDIM(array) <= 3;
}

/* A number, or up to three axes of them. One axis becomes a row or a column. */
static mxArray *numbers_in(PyObject *value, bool as_row)
{
    PyArrayObject *array;
    PyObject *target;
    mwSize shape[] = {1, 1, 1};
    mxArray *copy;
    int axes;

    if (PyFloat_Check(value) || PyLong_Check(value))
        return mxCreateDoubleScalar(PyFloat_AsDouble(value));
    if (is_doubles(value))
        array = (PyArrayObject *)Py_NewRef(value);
    else if (!(array = (PyArrayObject *)PyArray_FROMANY(value, NPY_DOUBLE, 0, 3, 0)))
        return NULL;
    axes = PyArray_NDIM(array);
    for (int axis = 0; axis < axes; axis++)
        shape[axis + (axes == 1 && as_row)] = PyArray_DIM(array, axis);
    copy = uninitialised(shape);
    if (copy && PyArray_SIZE(array) && PyArray_IS_F_CONTIGUOUS(array)) {
        memcpy(mxGetData(copy), PyArray_DATA(array), PyArray_NBYTES(array));
    } else if (copy && PyArray_SIZE(array)) {
        target = PyArray_New(&PyArray_Type, axes, PyArray_DIMS(array), NPY_DOUBLE, NULL,
                             mxGetData(copy), 0, NPY_ARRAY_FARRAY, NULL);
        if (!target || PyArray_CopyInto((PyArrayObject *)target, array))
            copy = NULL;
        Py_XDECREF(target);
    }
    Py_DECREF(array);
    return copy;
}

/* A field of a struct, with no copy. `values` is what struct2cell made of it, or NULL until needed. */
static mxArray *field_of(const mxArray *given, const char *name, mxArray **values)
{
    int place = mxGetFieldNumber(given, name);
    mxArray *field;

    if (!*values && mexCallMATLABWithTrap(1, values, 1, (mxArray **)&given, "struct2cell"))
        return (mxArray *)PyErr_NoMemory();
    field = mxGetCell(*values, place);
    mxSetCell(*values, place, NULL);
    return field;
}

/* The struct of sll_opts. An empty field has the value that it has in the struct `given`. */
static mxArray *struct_of(PyObject *fields, const mxArray *given)
{
    mxArray *result = mxCreateStructMatrix(1, 1, 0, NULL), *values = NULL, *field;
    PyObject *key, *value;

    for (Py_ssize_t position = 0; PyDict_Next(fields, &position, &key, &value);) {
        const char *name = PyUnicode_AsUTF8(key);
        if (!name)
            return NULL;
        field = PyArray_Check(value) && !PyArray_SIZE((PyArrayObject *)value)
                    ? field_of(given, name, &values)
                    : numbers_in(value, false);
        if (!field)
            return NULL;
        mxSetFieldByNumber(result, 0, mxAddField(result, name), field);
    }
    return result;
}
