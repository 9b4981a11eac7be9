"""The runs of a plain lasso on a small array, where setting up `path` would take half the time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from slep._core.coding import coding_in
from slep._core.types import Array, Indices
from slep._ext.certified.subsampled_lasso import STRIP_COLUMNS, SubsampledLasso
from slep._ext.core.arguments import positive, switch
from slep.penalties import L1
from slep.selection.fitter import PathFitter
from slep.selection.frequencies import Supports
from slep.solve import path

# On more entries, screening saves more than the set-up costs.
MOST_ENTRIES = 2**20
# A run's tables grow with these: the support, and the lambdas.
MOST_SLOTS, MOST_LAMBDAS = 600, 1000
# Within this factor of 1, no product of entries that matter can leave single precision's range.
SAFE = 2.0**60


def suits_small_lasso(fitter: PathFitter) -> bool:
    pool, penalty, options = fitter.pool, fitter.penalty, fitter.options
    return (
        fitter.solver is path
        and options.keys() == {"loss", "intercept", "tol", "standardize"}
        and len(fitter.lambdas) <= MOST_LAMBDAS
        and type(penalty) is L1
        and penalty.weights is None
        and pool.loss.is_least_squares
        and all(part is None for part in (pool.weights, pool.offset, coding_in(pool.features)))
        and type(pool.A) is np.ndarray
        and pool.A.dtype == np.float64
        and pool.m * (pool.n + STRIP_COLUMNS) <= MOST_ENTRIES
        and pool.y.ndim == 1
        and _is_safe(pool.A)
        and _is_safe(pool.y)
    )


def _is_safe(values: Array) -> bool:
    sizes = np.abs(values)
    return bool(sizes.max() < SAFE and not values[sizes < 1 / SAFE].any())


class SmallLasso:
    """Gives the `Supports` on some rows, as `general` does. That takes the runs in any doubt."""

    def __init__(
        self, fitter: PathFitter, most: int | None, general: Callable[[Indices], Supports]
    ) -> None:
        A, y, options = fitter.pool.A, fitter.pool.y, fitter.options
        m, n = A.shape
        self.general, self.idle = general, list[SubsampledLasso]()
        self.arguments = (
            _in_strips(A, np.float64),
            _in_strips(A, np.float32),
            n,
            np.ascontiguousarray(y),
            np.ascontiguousarray(fitter.lambdas),
            fitter.relative,
            switch(options["intercept"], "intercept"),
            switch(options["standardize"], "standardize"),
            positive(options["tol"], "tol"),
            min(n, m, MOST_SLOTS),
            most or n,
        )

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"idle": []}

    def __call__(self, rows: Indices) -> Supports:
        try:
            lasso = self.idle.pop()
        except IndexError:
            lasso = SubsampledLasso(*self.arguments)
        found = lasso.path(rows)
        self.idle.append(lasso)
        return self.general(rows) if found is None else Supports(*found)


def _in_strips(A: Array, kind: type) -> Array:
    """Padded with zeros, as strips x samples x columns, and starting on a cache line."""
    m, n = A.shape
    count = -(-n // STRIP_COLUMNS)
    memory: Array = np.zeros(count * m * STRIP_COLUMNS + 64, kind)
    start = -memory.ctypes.data % 64 // memory.itemsize
    strips = memory[start : start - 64].reshape(count, m, -1)
    for strip, first in zip(strips, range(0, n, STRIP_COLUMNS), strict=True):
        strip[:, : n - first] = A[:, first : first + STRIP_COLUMNS]
    return strips
