/* A MEX file that embeds CPython in Octave, which has no Python interface.
 *
 * octave.py links it under several names, which share this one copy in memory. As matlab_call it is
 * MATLAB's py.slep.matlab_call. Under the name of a kernel it is a shortcut past the .m files, whose
 * statements cost ten times a small kernel. A shortcut leaves every failure to its .m file.
 */
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <Python.h>
#include <numpy/arrayobject.h>

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include "mex.h"
#include "paths.h" /* written by octave.py: PYTHON_EXECUTABLE, PYTHON_LIBRARY, PACKAGE_PARENT */
#include "values.h"

static const char STARTUP[] =
    "import signal, sys\n"
    "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    "if parent not in sys.path: sys.path.insert(0, parent)\n"
    "from slep.bridge.call import load, matlab_call\n"
    "load()\n"
    "from slep.bridge.request import sparse_matrix\n"
    "from slep.bridge.shortcuts import shortcut\n";

static PyObject *matlab_call, *shortcut;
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

static bool import_slep(void)
{
    PyOS_sighandler_t octave_handler = PyOS_getsig(SIGINT);
    PyObject *names = Py_BuildValue("{sN}", "parent", PyUnicode_DecodeFSDefault(PACKAGE_PARENT));
    PyObject *done = names ? PyRun_String(STARTUP, Py_file_input, names, names) : NULL;

    PyOS_setsig(SIGINT, octave_handler); /* Python still believes that its own is in place */
    if (done && _import_array() == 0) {
        matlab_call = Py_XNewRef(PyDict_GetItemString(names, "matlab_call"));
        sparse_matrix = Py_XNewRef(PyDict_GetItemString(names, "sparse_matrix"));
        shortcut = Py_XNewRef(PyDict_GetItemString(names, "shortcut"));
    }
    Py_XDECREF(done);
    Py_XDECREF(names);
    return matlab_call;
}

/* An argument whose bit is set in `unread` goes as None. */
static PyObject *call_python(PyObject *function, int count, const mxArray *values[], long unread)
{
    PyObject *arguments = PyTuple_New(count), *result;

    for (int i = 0; arguments && i < count; i++, unread >>= 1) {
        PyObject *argument = unread & 1 ? Py_NewRef(Py_None) : to_python(values[i], true);
        PyTuple_SET_ITEM(arguments, i, argument);
        if (!argument)
            Py_CLEAR(arguments);
    }
    result = arguments ? PyObject_Call(function, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    return result;
}

static bool run_matlab_call(mxArray *outputs[], int count, const mxArray *inputs[])
{
    bool is_ready = matlab_call || import_slep();
    PyObject *reply = is_ready ? call_python(matlab_call, count, inputs, 0) : NULL;

    outputs[0] = reply ? numbers_in(reply, true) : NULL;
    Py_XDECREF(reply);
    return outputs[0];
}

/* The Shortcut of shortcuts.py, borrowed. A loop asks for the same one again and again. */
static PyObject *shortcut_named(const char *name)
{
    static PyObject *last;
    static char last_name[64];

    if (!last || strcmp(name, last_name)) {
        Py_XSETREF(last, PyObject_CallFunction(shortcut, "s", name));
        snprintf(last_name, sizeof last_name, "%s", name);
    }
    return last;
}

static bool run_shortcut(const char *name, int wanted, mxArray *outputs[], int count,
                         const mxArray *inputs[])
{
    PyObject *found = shortcut_named(name), *rows, *result;
    bool done;

    if (!found)
        return false;
    rows = PyTuple_GET_ITEM(found, 1);
    result = call_python(PyTuple_GET_ITEM(found, 0), count, inputs,
                         PyLong_AsLong(PyTuple_GET_ITEM(found, 2)));
    done = result && wanted <= PyTuple_GET_SIZE(rows);
    for (int i = 0; done && i < wanted; i++) {
        PyObject *value = PyTuple_Check(result) ? PyTuple_GET_ITEM(result, i) : result;
        done = outputs[i] = PyDict_Check(value)
                                ? struct_of(value, count ? inputs[0] : NULL)
                                : numbers_in(value, PyTuple_GET_ITEM(rows, i) == Py_True);
    }
    Py_XDECREF(result);
    return done;
}

static void run_m_file(int wanted, mxArray *outputs[], int count, const mxArray *inputs[])
{
    mxArray **request = mxMalloc((count + 1) * sizeof *request);

    request[0] = mxCreateString(mexFunctionName());
    memcpy(request + 1, inputs, count * sizeof *request);
    mexCallMATLAB(wanted, outputs, count + 1, request, "slep_m_file");
}

static void describe_exception(char *message, size_t size)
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
    const char *name = mexFunctionName();
    bool is_shortcut = strcmp(name, "matlab_call"), done = false;
    int wanted = nlhs ? nlhs : 1;
    char message[1000];

    if (!is_shortcut && !Py_IsInitialized())
        start_python();
    if (!is_shortcut || shortcut) {
        PyGILState_STATE lock = PyGILState_Ensure();

        if (PyErr_CheckSignals()) /* an earlier Ctrl-C must not stop this call */
            PyErr_Clear();
        done = is_shortcut ? run_shortcut(name, wanted, plhs, nrhs, prhs)
                           : run_matlab_call(plhs, nrhs, prhs);
        if (!done) {
            /* Octave acts on Ctrl-C once we return, but an error would make it forget. */
            done = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
            for (int i = 0; done && i < wanted; i++)
                plhs[i] = mxCreateDoubleMatrix(0, 0, mxREAL);
            if (!is_shortcut)
                describe_exception(message, sizeof message);
            PyErr_Clear();
        }
        PyGILState_Release(lock);
    }
    if (done)
        return;
    if (is_shortcut)
        run_m_file(wanted, plhs, nrhs, prhs);
    else
        mexErrMsgIdAndTxt("slep:gateway", "%s", message);
}
