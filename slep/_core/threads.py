"""How many threads a solver may use."""

import os
import sys
import threading
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from slep._core.extras import require
from slep._ext import tuning

# The limits that BLAS obeys, and that job schedulers and joblib's workers set.
LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class HostLimit:
    """The threads that the calling program allows itself, as MATLAB's maxNumCompThreads does."""

    count = 0  # no limit
    _on_blas = ExitStack()

    def set(self, count: int) -> None:
        if count == self.count:
            return
        self.count = count
        self._on_blas.close()
        if count and _can_limit():
            fewer = min(count, _blas_threads(count))  # threadpoolctl would also raise the number
            self._on_blas.enter_context(blas_libraries().limit(limits=fewer))


host_limit = HostLimit()


def thread_count(multiplications: int) -> int:
    """For a `ThreadPool` that makes passes of this size: one per core, within BLAS's limits."""
    if multiplications <= tuning.UNSHARED_MULTIPLICATIONS:
        return 0
    if threading.current_thread() is not threading.main_thread():  # one of several already
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    texts = (os.environ.get(name, "").partition(",")[0] for name in LIMITS)
    limits = [cores or 1, *(int(text) for text in texts if text.isdecimal())]
    # Unless it has been imported, threadpoolctl can have set no limit.
    if hasattr(sys.modules.get("threadpoolctl"), "ThreadpoolController"):
        limits.append(_blas_threads(limits[0]))
    return max(min(*limits, host_limit.count or limits[0]), 1)


def _blas_threads(default: int) -> int:
    # A limit holds for every BLAS, while some packages bring one that never has threads.
    counts = (blas.get_num_threads() or 1 for blas in blas_libraries().lib_controllers)
    return max(counts, default=default)


@cache
def blas_libraries() -> Any:
    """NumPy's and SciPy's, to be asked or limited. Finding them takes milliseconds."""
    import_module("scipy.linalg")  # only a loaded library is found
    return require("threadpoolctl", "selection").ThreadpoolController().select(user_api="blas")


def _can_limit() -> bool:
    return bool(find_spec("threadpoolctl")) and hasattr(
        import_module("threadpoolctl"), "ThreadpoolController"
    )


def one_blas_thread() -> AbstractContextManager[object]:
    """For many small calls of LAPACK, whose threads wait long for each other on a busy machine.

    The limit needs threadpoolctl. It holds for the whole process, so only the main thread sets it.
    """
    if threading.current_thread() is threading.main_thread() and _can_limit():
        return blas_libraries().limit(limits=1)
    return nullcontext()
