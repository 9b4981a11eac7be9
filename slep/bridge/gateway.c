/* py.slep.matlab_call for Octave, which has no Python interface: a MEX file that embeds CPython.
 *
 * It passes values in the forms that MATLAB documents: a char row as a str, a real scalar as a
 * number, a real matrix as a read-only view, and a struct as a dict. It also passes a sparse matrix,
 * which MATLAB cannot.
 */
#include <Python.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include "mex.h"
#include "paths.h" /* written by octave.py: PYTHON_EXECUTABLE, PYTHON_LIBRARY, PACKAGE_PARENT */

/* Without RTLD_DEEPBIND, the OpenBLAS of a wheel binds to routines of Octave's own OpenBLAS. */
static const char STARTUP[] =
    "import os, signal, sys\n"
    "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    "sys.setdlopenflags(sys.getdlopenflags() | getattr(os, 'RTLD_DEEPBIND', 0))\n"
    "if parent not in sys.path: sys.path.insert(0, parent)\n"
    "from slep.bridge import matlab_call\n"
    "from slep.bridge.request import sparse_columns\n";

static PyObject *matlab_call, *sparse_columns;
static pthread_t relay;

/* Octave takes Ctrl-C in a thread of its own and only counts it, so Python has to be told. */
static void *relay_interrupts(void *count)
{
    for (;; usleep(100000))
        if (count && *(volatile sig_atomic_t *)count > 0)
            PyErr_SetInterrupt();
}

static void stop_relay(void)
{
    pthread_cancel(relay);
    pthread_join(relay, NULL);
}

static void start_python(void)
{
    PyPreConfig preconfig;
    PyConfig config;
    PyStatus status;
    void *interrupts = dlsym(RTLD_DEFAULT, "octave_interrupt_state");

    mexLock();
    dlopen(PYTHON_LIBRARY, RTLD_NOW | RTLD_GLOBAL); /* extension modules look for its symbols */
    PyPreConfig_InitPythonConfig(&preconfig);
    preconfig.configure_locale = 0;
    preconfig.utf8_mode = 1;
    Py_PreInitialize(&preconfig);
    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    PyConfig_SetBytesString(&config, &config.program_name, PYTHON_EXECUTABLE);
    status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status))
        mexErrMsgIdAndTxt("slep:gateway", "Python did not start: %s", status.err_msg);
    PyEval_SaveThread();
    if (!pthread_create(&relay, NULL, relay_interrupts, interrupts))
        mexAtExit(stop_relay);
}

static void import_slep(void)
{
    PyOS_sighandler_t octave_handler = PyOS_getsig(SIGINT);
    PyObject *names = Py_BuildValue("{sN}", "parent", PyUnicode_DecodeFSDefault(PACKAGE_PARENT));
    PyObject *done = names ? PyRun_String(STARTUP, Py_file_input, names, names) : NULL;

    PyOS_setsig(SIGINT, octave_handler); /* Python still believes that its own is in place */
    if (done) {
        matlab_call = Py_XNewRef(PyDict_GetItemString(names, "matlab_call"));
        sparse_columns = Py_XNewRef(PyDict_GetItemString(names, "sparse_columns"));
    }
    Py_XDECREF(done);
    Py_XDECREF(names);
}

/* A row loses its first axis, as in MATLAB. */
static PyObject *view_of(void *data, char *format, Py_ssize_t item, Py_ssize_t m, Py_ssize_t n)
{
    Py_ssize_t shape[] = {m, n}, strides[] = {item, m * item};
    Py_buffer view = {.buf = data ? data : "", .len = m * n * item, .itemsize = item, .readonly = 1,
                      .format = format, .ndim = 2 - (m == 1), .shape = shape + (m == 1),
                      .strides = strides};

    return PyMemoryView_FromBuffer(&view);
}

static PyObject *matrix_of(const mxArray *value)
{
    static char *formats[] = {
        [mxDOUBLE_CLASS] = "d", [mxSINGLE_CLASS] = "f", [mxLOGICAL_CLASS] = "?",
        [mxINT8_CLASS] = "b",   [mxINT16_CLASS] = "h",  [mxINT32_CLASS] = "i",
        [mxINT64_CLASS] = "q",  [mxUINT8_CLASS] = "B",  [mxUINT16_CLASS] = "H",
        [mxUINT32_CLASS] = "I", [mxUINT64_CLASS] = "Q"};
    char *format = formats[mxGetClassID(value)], *index = sizeof(mwIndex) == 8 ? "q" : "i";
    Py_ssize_t item = mxGetElementSize(value), m = mxGetM(value), n = mxGetN(value);
    mwIndex *starts;

    if (!mxIsSparse(value))
        return view_of(mxGetData(value), format, item, m, n);
    starts = mxGetJc(value);
    return PyObject_CallFunction(sparse_columns, "NNN(nn)",
                                 view_of(mxGetData(value), format, item, 1, starts[n]),
                                 view_of(mxGetIr(value), index, sizeof *starts, 1, starts[n]),
                                 view_of(starts, index, sizeof *starts, 1, n + 1), m, n);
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

static PyObject *to_python(const mxArray *value, bool outermost)
{
    Py_ssize_t size = mxGetNumberOfElements(value);

    if (mxGetNumberOfDimensions(value) == 2) {
        if ((mxIsNumeric(value) || mxIsLogical(value)) && !mxIsComplex(value))
            return size == 1 && !mxIsSparse(value) ? PyFloat_FromDouble(mxGetScalar(value))
                                                   : matrix_of(value);
        if (mxIsChar(value) && mxGetM(value) == 1)
            return PyUnicode_DecodeFSDefaultAndSize((const char *)mxGetChars(value), size);
        if (mxIsStruct(value) && size == 1 && outermost)
            return fields_of(value);
    }
    return PyErr_Format(PyExc_TypeError, "this %s cannot be passed to Python, which takes real "
                        "matrices, char rows and a struct of those", mxGetClassName(value));
}

/* The reply as a row, or NULL with a Python exception set. */
static mxArray *call_python(int count, const mxArray *values[])
{
    PyObject *arguments = PyTuple_New(count), *reply;
    Py_buffer view;
    mxArray *row = NULL;

    for (int i = 0; arguments && i < count; i++)
        if (!(PySequence_Fast_ITEMS(arguments)[i] = to_python(values[i], true)))
            Py_CLEAR(arguments);
    reply = arguments ? PyObject_Call(matlab_call, arguments, NULL) : NULL;
    if (reply && PyObject_GetBuffer(reply, &view, PyBUF_SIMPLE) == 0) {
        row = mxCreateUninitNumericMatrix(1, view.len / sizeof(double), mxDOUBLE_CLASS, mxREAL);
        memcpy(mxGetData(row), view.buf, view.len);
        PyBuffer_Release(&view);
    }
    Py_XDECREF(reply);
    Py_XDECREF(arguments);
    return row;
}

static void take_exception(char *message, size_t size)
{
    PyObject *type, *value, *traceback, *text;

    PyErr_Fetch(&type, &value, &traceback);
    text = PyUnicode_FromFormat("%s: %S", PyExceptionClass_Name(type), value ? value : Py_None);
    snprintf(message, size, "%s", text && PyUnicode_AsUTF8(text) ? PyUnicode_AsUTF8(text) : "");
    Py_XDECREF(text);
    Py_XDECREF(traceback);
    Py_XDECREF(value);
    Py_DECREF(type);
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[])
{
    char message[1000];
    PyGILState_STATE lock;

    if (!Py_IsInitialized())
        start_python();
    lock = PyGILState_Ensure();
    if (PyErr_CheckSignals()) /* an earlier Ctrl-C must not stop this call */
        PyErr_Clear();
    if (!matlab_call)
        import_slep();
    plhs[0] = matlab_call ? call_python(nrhs, prhs) : NULL;
    if (!plhs[0]) {
        /* Octave acts on Ctrl-C once we return, but an error would make it forget. */
        if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
            plhs[0] = mxCreateDoubleMatrix(0, 0, mxREAL);
        take_exception(message, sizeof message);
    }
    PyGILState_Release(lock);
    if (!plhs[0])
        mexErrMsgIdAndTxt("slep:gateway", "%s", message);
}
