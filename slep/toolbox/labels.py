"""Class labels, as every function with a logistic loss reads them."""

import numpy as np

from slep._types import Array


def signs(y: Array, name: str = "y") -> Array:
    """Labels -1 and +1, from those or from 0 and 1. Both classes must be present."""
    positives = np.count_nonzero(y == 1)
    if positives + np.count_nonzero(y == -1) != y.size:
        if positives != np.count_nonzero(y):
            raise ValueError(
                f"{name} holds the labels {np.array2string(np.unique(y), threshold=8)}; they must "
                f"be -1 and +1, or 0 and 1. Recode two classes as in {name} == 2; for more "
                "classes give a multi-class solver one such column per class"
            )
        y = 2 * y - 1
    if positives in (0, y.size):
        raise ValueError(f"{name} holds one class only; the logistic loss needs both")
    return y
