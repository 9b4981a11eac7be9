"""What MATLAB does differently from Octave, on mocks of it."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from slep.bridge.folders import MATLAB_COMPAT, addpath

DOT = """
double ddot_({0} *n, double *x, {0} *x_step, double *y, {0} *y_step)
{{
    double sum = 0;
    for ({0} i = 0; i < *n; i++) sum += x[i * *x_step] * y[i * *y_step];
    return sum;
}}"""

# As an older SciPy, it calls its BLAS by the plain name. The -1 is what a long would also read.
PACKAGE = """
#include <Python.h>
double ddot_(int *, double *, int *, double *, int *);
static PyObject *square(PyObject *self, PyObject *unused)
{
    int n[] = {1, -1}, step[] = {1, 0};
    double x = 3;
    return PyFloat_FromDouble(ddot_(n, &x, step, &x, step));
}
static PyMethodDef methods[] = {{"square", square, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "linalg", 0, -1, methods};
PyMODINIT_FUNC PyInit_linalg(void) { return PyModule_Create(&module); }"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """Run statements in a Python where load() brings a BLAS of 64-bit integers, as MATLAB does."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs Linux and a C compiler")
    folder = tmp_path_factory.mktemp("blas")

    def build(name, source, *flags):
        (folder / name).parent.mkdir(exist_ok=True)
        command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", name, *flags]
        subprocess.run(command, input=source, text=True, cwd=folder, check=True)

    build("libhost.so", DOT.format("long"))
    build("libown.so", DOT.format("int"))
    flags = [f"-I{sysconfig.get_path('include')}", "-L.", f"-Wl,-rpath,{folder}"]
    build("own/linalg.so", PACKAGE, *flags, "-lown")
    build("shared/linalg.so", PACKAGE, *flags, "-lhost")
    start = "import ctypes, os, sys\nload = lambda: ctypes.CDLL('./libhost.so', os.RTLD_GLOBAL)\n"

    def run(statements):
        command = [sys.executable, "-c", start + statements]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return (done.stdout + done.stderr).splitlines()[-1]

    return run


SQUARE = "from own import linalg; print(linalg.square())"


def test_the_mock_captures_a_package_as_matlab_does(host):
    assert host(SQUARE) == "9.0"
    assert host(f"load(); {SQUARE}") == "0.0"


@pytest.mark.parametrize(
    "start",
    [
        "load(); import slep",
        "import slep; load(); slep.eplb",
        "import slep; load(); slep.matlab_call(2.0, 'direct')",
        "import slep; slep.matlab_call(2.0, 'direct'); load()",
    ],
)
def test_packages_keep_their_own_blas(host, start):
    assert host(f"{start}; {SQUARE}") == "9.0"


@pytest.mark.parametrize(
    ("start", "use"),
    [
        ("pass", "import slep"),
        ("import slep", "slep.LeastR"),
        ("import slep", "slep.matlab_call()"),
    ],
)
def test_a_package_that_was_captured_earlier_is_an_error(host, start, use):
    early = "load(); from own import linalg; sys.modules['scipy.linalg.cython_blas'] = linalg"
    message = host(f"{start}; {early}\ntry: {use}\nexcept ImportError: {use}")
    assert message.startswith("ImportError: scipy would call this program's BLAS")
    assert "OutOfProcess" in message


def test_a_package_whose_own_blas_is_the_hosts_is_an_error(host):
    early = "load(); sys.setdlopenflags(os.RTLD_NOW | os.RTLD_DEEPBIND); from shared import linalg"
    message = host(f"{early}; sys.modules['scipy.linalg.cython_blas'] = linalg; import slep")
    assert "install NumPy and SciPy from PyPI" in message


def test_other_programs_keep_their_way_of_loading_libraries(host):
    assert host("import slep; slep.LeastR; print(sys.getdlopenflags() == os.RTLD_NOW)") == "True"


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="reads /proc")
@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
@pytest.mark.parametrize(("threads", "is_alone"), [(1, True), (2, False)])
def test_a_parfor_worker_keeps_to_one_thread(octave, tmp_path, monkeypatch, threads, is_alone):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "maxNumCompThreads.m").write_text(
        f"function n = maxNumCompThreads(), n = {threads}; end"
    )
    report = octave("""
        A = randn(1500, 1000); y = sign(randn(1500, 1)); opts = struct('tFlag', 5, 'maxIter', 150);
        calls = {@() LogisticR(A, y, 0, opts), @() kFoldCV(2, A, y, 0, [], opts, 'LogisticR'), ...
                 @() accel_grad_mlr(A, A(:, 1:100), 1, struct('max_itr', 20))};
        LeastR(1, 1, 1); pause(0.5);  % idle threads of BLAS spin for a while
        own = @() sscanf(fileread('/proc/thread-self/schedstat'), '%f', 1) / 1e9;
        for k = 1:3
            before = [cputime(), own()]; calls{k}(); spent = [cputime(), own()] - before;
            disp(1 - spent(2) / spent(1));
        end""")
    shares_of_other_threads = list(map(float, report.split()))
    assert [share < 0.1 for share in shares_of_other_threads] == [is_alone] * 3


def test_a_relative_file_name_follows_matlab_when_python_has_a_folder_of_its_own(
    octave, octave_setup, tmp_path
):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "tree.txt").write_text("1 1 2\n")
    (tmp_path / "theirs" / "data_1.txt").write_text("3 1:1\n0 2:1\n")
    (tmp_path / "mock").mkdir()
    (tmp_path / "mock" / "pwd.m").write_text("function p = pwd(), p = getenv('THEIRS'); end")
    octave(
        """
        ours = pwd(); setenv('THEIRS', [ours '/theirs']); warning off; addpath([ours '/mock']);
        assert(orderTree('tree.txt', [1; 3], 1, 2), [2; 2]); cd(ours);
        opts = struct('fileName', 'data', 'fileNum', 1, 'm', 2, 'n', 2);
        assert(LeastR_seq(1, opts), [2; 0], 1e-9);""",
        octave_setup + addpath(MATLAB_COMPAT),
    )


def test_a_call_works_in_a_folder_that_was_deleted(octave):
    away = "mkdir gone; cd gone; system('rmdir ../gone');"
    assert octave(f"LeastR(1, 3, 1); {away} disp(LeastR(1, 3, 1))") == "2\n"
