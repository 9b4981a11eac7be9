/* py.slep.matlab_call for Octave, which has no Python interface: a MEX file that embeds CPython.
 *
 * It passes only what MATLAB is documented to pass, in MATLAB's forms: a char row as a str, a
 * double scalar as a float, and any other real, full, non-empty double array as a read-only view.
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
    "from slep.bridge import matlab_call\n";

static PyObject *matlab_call;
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
    if (done)
        matlab_call = Py_XNewRef(PyDict_GetItemString(names, "matlab_call"));
    Py_XDECREF(done);
    Py_XDECREF(names);
}

static PyObject *to_python(const mxArray *value)
{
    Py_ssize_t size = mxGetNumberOfElements(value), rows = mxGetM(value);
    Py_ssize_t shape[] = {rows, mxGetN(value)}, strides[] = {sizeof(double), rows * sizeof(double)};
    Py_buffer view = {.len = size * sizeof(double), .itemsize = sizeof(double), .readonly = 1,
                      .ndim = 2, .format = "d", .shape = shape, .strides = strides};

    if (size && mxGetNumberOfDimensions(value) == 2) {
        if (mxIsDouble(value) && !mxIsSparse(value) && !mxIsComplex(value)) {
            if (size == 1)
                return PyFloat_FromDouble(mxGetScalar(value));
            if (rows == 1) { /* a row loses its first axis, as in MATLAB */
                view.ndim = 1;
                view.shape = &size;
            }
            view.buf = mxGetData(value);
            return PyMemoryView_FromBuffer(&view);
        }
        if (mxIsChar(value) && rows == 1)
            return PyUnicode_DecodeFSDefaultAndSize((const char *)mxGetChars(value), size);
    }
    return PyErr_Format(PyExc_TypeError, "this %s cannot be passed to Python, which takes char "
                        "rows and real, full, non-empty double matrices", mxGetClassName(value));
}

/* The reply as a row, or NULL with a Python exception set. */
static mxArray *call_python(int count, const mxArray *values[])
{
    PyObject *arguments = PyTuple_New(count), *reply;
    Py_buffer view;
    mxArray *row = NULL;

    for (int i = 0; arguments && i < count; i++)
        if (!(PySequence_Fast_ITEMS(arguments)[i] = to_python(values[i])))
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
