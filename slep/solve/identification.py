"""Choose one of the minimisers, where a constant can be added to every class's coefficient."""

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array
from slep._ext.certified.solver import Solutions


def centred_rows(
    found: Solutions, lambdas: Array, unpenalised: NDArray[np.bool_] | None, is_lasso: bool
) -> Array:
    """The values, with the mean 0 in each free row. The objective stays as it is.

    Under the lasso an even number of classes leaves a row free between its middle entries. Those
    get opposite values, so that the result does not depend on the order of the classes.
    """
    values, k = found.values, found.values.shape[1]
    shifts = np.zeros(len(values))
    if is_lasso and k % 2 == 0:
        low, high = np.sort(values, axis=1)[:, k // 2 - 1 : k // 2 + 1].T
        shifts = np.where((low <= 0) & (high >= 0), (low + high) / 2, 0)
    is_free = (lambdas[: len(found.gap)] == 0).repeat(np.diff(found.offsets))
    if unpenalised is not None:
        is_free |= unpenalised[found.rows].all(axis=1)
    shifts[is_free] = values[is_free].mean(axis=1)
    return values - shifts[:, None]
