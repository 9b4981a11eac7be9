"""How many threads a toolbox solver may use."""

import os
import threading

# The limits that BLAS obeys, and that job schedulers and joblib's workers set.
LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def thread_count() -> int:
    """One a core, within the limits. A call from a worker thread is already one of several."""
    if threading.current_thread() is not threading.main_thread():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = (os.environ.get(name, "").partition(",")[0] for name in LIMITS)
    return max(min([cores or 1, *(int(limit) for limit in limits if limit.isdecimal())]), 1)
