"""Fits from mapped PLINK files, on one thread, to 1,000 markers (LMM-Lasso: 100).

Each is a process of its own. Its time is processor time, from reading the files to the last fit.
Its memory is the peak of the whole process, looked at every 5 ms; "own" memory leaves out mapped
files, which the system may drop. That needs Linux.

The files are simulated with linkage, in a temporary folder that TMPDIR may choose. The largest
takes 10 GB. adelie needs ADELIE_PYTHON, as in the suite `certified`. It solves at our lambdas, from
its own mapped format, and the conversion to that is not counted. It gets its default tolerance,
which must bring it within 1e-5 of our objectives; ours are certified to 1e-6.
"""

import os
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import psutil
from scipy.linalg import eigh
from scipy.linalg.blas import dsyrk
from threadpoolctl import threadpool_limits

from benchmarks.genetics.biobank_data import write_study
from benchmarks.harness import Comparison
from benchmarks.peers.packages import HERE, ONE_THREAD

MARKERS = 1000


@contextmanager
def study(settings, m, n):
    with TemporaryDirectory() as folder:
        write_study(prefix := Path(folder, "study"), settings.rng(), *settings.shape(m, n))
        yield prefix


def watched(prefix, *command):
    """What the command saves, with its peaks of `resident` and of `own` memory."""
    process = psutil.Popen(list(map(str, command)), env=os.environ | ONE_THREAD)
    resident = own = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            resident, own = max(resident, memory.rss), max(own, memory.rss - memory.shared)
        time.sleep(0.005)
    assert process.returncode == 0, f"{command} failed"
    with np.load(f"{prefix}.result.npz") as saved:
        return SimpleNamespace(
            **{name: saved[name][()] for name in saved}, resident=resident, own=own
        )


def ours(model, prefix, markers=MARKERS, *limit):
    script = "-m", "benchmarks.genetics.biobank_fit"
    return watched(prefix, sys.executable, *script, model, prefix, markers, *limit)


def described(run):
    return f"{run.support} markers after {len(run.lambdas)} fits; own memory {run.own / 1e9:.2f} GB"


@cache
def with_covariates(settings):
    with study(settings, 20_000, 200_000) as prefix:
        return {model: ours(model, prefix) for model in ("lasso", "stm")}


def own_memory(settings, model):
    run = with_covariates(settings)[model]
    return Comparison("1 GB", 1e9, run.own, 1, f"{run.seconds:.3g} s; {described(run)}", "B")


@cache
def beside_adelie(settings):
    with study(settings, 20_000, 50_000) as prefix:
        run = ours("path", prefix)
        adelie = os.environ["ADELIE_PYTHON"], HERE / "adelie_genotypes.py", prefix
        watched(prefix, *adelie, "convert")
        peer = watched(prefix, *adelie, 1e-7)
    np.testing.assert_allclose(peer.objective, run.objective, rtol=1e-5)
    return peer, run


def time_beside_adelie(settings):
    peer, run = beside_adelie(settings)
    note = f"{described(run)}; adelie is within {max(peer.objective / run.objective - 1):.1g}"
    return Comparison("adelie", peer.seconds, run.seconds, 5, note)


def memory_beside_adelie(settings):
    peer, run = beside_adelie(settings)
    return Comparison("adelie", peer.resident, run.resident, 1, "mapped files included", "B")


def in_four_gigabytes(settings):
    runs = []
    for n in 40_000, 400_000:
        with study(settings, 100_000, n) as prefix:
            runs.append(ours("lasso", prefix, MARKERS, 4 * 10**9))
    tenth, whole = runs
    return Comparison(
        "10 times a tenth of the markers", 10 * tenth.seconds, whole.seconds, 0.8, described(whole)
    )


def mixed_model(settings):
    """The baseline is the set-up alone, by BLAS. Its kinship is timed on 1,000 markers."""
    with study(settings, 3200, 200_000) as prefix:
        run = ours("lmm-lasso", prefix, 100)
    m, n = settings.shape(3200, 200_000)
    Z = settings.rng().standard_normal((1000, m)).T
    with threadpool_limits(1):
        start = time.process_time()
        K = dsyrk(1, Z, lower=True)
        middle = time.process_time()
        eigh(K, driver="evd")
        floor = (middle - start) * n / 1000 + time.process_time() - middle
    return Comparison("BLAS for K and its spectrum", floor, run.seconds, None, described(run))


def workloads(settings):
    for model in "lasso", "stm":
        yield f"{model}, 20,000 x 200,000, 10 covariates", partial(own_memory, settings, model)
    if "ADELIE_PYTHON" in os.environ:
        yield "path, 20,000 x 50,000: time", partial(time_beside_adelie, settings)
        yield "path, 20,000 x 50,000: memory", partial(memory_beside_adelie, settings)
    yield "in 4 GB, 100,000 x 400,000, 10 covariates", partial(in_four_gigabytes, settings)
    yield "LMM-Lasso, 3,200 x 200,000", partial(mixed_model, settings)
