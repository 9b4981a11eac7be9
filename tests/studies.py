"""A small study with a response for each loss. Features 0 and 1 and the offset explain it."""

from typing import NamedTuple

import numpy as np

NEW_LOSSES = ["poisson", "multinomial", "cox"]


class Study(NamedTuple):
    A: np.ndarray
    y: np.ndarray
    offset: np.ndarray
    weights: np.ndarray


def study(loss, m=120, n=6, seed=0, signal=1.0):
    """The offset is correlated with the last feature. Survival times have ties and two strata."""
    rng = np.random.RandomState(seed)  # its stream never changes, and numbers from R depend on it
    A = rng.standard_normal((m, n))
    offset = 0.6 * A[:, -1] + 0.4 * rng.standard_normal(m)
    p = signal * (0.8 * A[:, 0] - 0.6 * A[:, 1]) + offset
    if loss == "poisson":
        y = rng.poisson(np.exp(p))
    elif loss == "multinomial":
        logits, offset = np.outer(p, [1, 0, -1]), np.outer(offset, [1, 0, -1])
        y = np.array(["ash", "elm", "oak"])[(logits + rng.gumbel(size=(m, 3))).argmax(axis=1)]
    elif loss == "cox":
        times = np.ceil(8 * rng.exponential(np.exp(-p)))
        y = np.column_stack([times, rng.rand(m) < 0.7, A[:, 2] > 0])
    else:
        y = p + rng.logistic(size=m)
        y = y > 0 if loss == "logistic" else y
    return Study(A, y, offset, rng.uniform(0.5, 2, m))
