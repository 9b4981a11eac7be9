"""The lasso on partialDCT and on files, against the floor of their bare products.

The floor for files is one parse of their text, and the products of the matrix in memory.
"""

import tempfile
from functools import partial

import numpy as np
import scipy.fft
import scipy.sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_files

import slep
from benchmarks.data import with_noise
from benchmarks.harness import Comparison, least_time

OPTS = {"rFlag": 1, "tFlag": 5, "maxIter": 100}


def response(rng, A):
    return with_noise(rng, A @ (rng.random(A.shape[1]) < 0.01))


def cosines(settings, shape):
    rng, (m, n) = settings.rng(), settings.shape(*shape)
    rows = rng.permutation(n)[:m]
    A = slep.partialDCT(n, m, rows + 1)
    y = response(rng, A)
    x, values, _ = slep.LeastR(A, y, 0.1, OPTS)
    objective = np.sum((A @ x - y) ** 2) / 2 + 0.1 * np.abs(A.T @ y).max() * np.abs(x).sum()
    np.testing.assert_allclose(values[-1], objective, rtol=1e-9)

    def products():
        spread = np.zeros(n)
        spread[rows] = scipy.fft.dct(x, norm="ortho")[rows]
        return scipy.fft.idct(spread, norm="ortho")

    floor = len(values) * least_time(products, settings.repeats)
    ours = least_time(partial(slep.LeastR, A, y, 0.1, OPTS), settings.repeats)
    return Comparison("floor", floor, ours, note=f"{len(values)} iterations")


def files(settings, name, shape, count):
    rng, (m, n) = settings.rng(), settings.shape(*shape)
    A = scipy.sparse.random(m, n, 20 / n, "csr", random_state=rng, data_rvs=rng.standard_normal)
    y = np.where(response(rng, A) > 0, 1.0, -1)
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/part_{k + 1}.txt" for k in range(count)]
        for path, rows in zip(paths, np.array_split(np.arange(m), count), strict=True):
            dump_svmlight_file(A[rows], y[rows], path, zero_based=False)
        fields = {"fileName": f"{folder}/part", "fileNum": count, "m": m, "n": n}
        solve = partial(getattr(slep, f"{name}_seq"), 0.1, OPTS | fields)
        fit = solve()
        np.testing.assert_allclose(fit.x, getattr(slep, name)(A, y, 0.1, OPTS).x, atol=1e-5)
        floor = least_time(partial(load_svmlight_files, paths), settings.repeats)
        floor += len(fit.funVal) * least_time(lambda: A.T @ (A @ fit.x), settings.repeats)
        ours = least_time(solve, settings.repeats)
    return Comparison("floor", floor, ours, note=f"{len(fit.funVal)} iterations")


def workloads(settings):
    for shape in [(256, 1024), (65536, 262144)]:
        yield f"LeastR on partialDCT {shape}", partial(cosines, settings, shape)
    for name in ("LeastR", "LogisticR"):
        for shape, count in [((300, 200), 3), ((30000, 5000), 1), ((30000, 5000), 5)]:
            measure = partial(files, settings, name, shape, count)
            yield f"{name}_seq {shape} in {count} files", measure
