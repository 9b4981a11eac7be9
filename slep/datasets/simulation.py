"""Random data whose true coefficients are known."""

from typing import NamedTuple

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.core import arguments


class Planted(NamedTuple):
    A: Array
    y: Array
    coef: Array
    groups: Indices


def planted(
    truth: str = "sparse",
    samples: int = 100,
    features: int = 200,
    *,
    nonzero: int = 10,
    group_size: int = 5,
    noise: float = 0.5,
    classes: bool = False,
    seed: int = 0,
) -> Planted:
    """A standard normal A, and y = A @ coef + noise. Each effect has a size from 1 to 2.

    Args:
        truth: "sparse" scatters the effects, "group" puts them in whole groups, and "fused" gives
            all features of such a group one effect.
        samples, features: The shape of A.
        nonzero: The number of features with an effect, rounded up to whole groups.
        group_size: The groups are blocks of so many neighbours.
        noise: Its standard deviation.
        classes: Whether y is only the sign, -1 or +1.
        seed: Fixes the draws.

    Returns:
        A, y, coef, and groups with one label per feature.
    """
    if truth not in ("sparse", "group", "fused"):
        raise ValueError(f'truth is {truth!r:.60}; it must be "sparse", "group" or "fused"')
    m, n = arguments.count(samples, "samples", 1), arguments.count(features, "features", 1)
    if arguments.count(nonzero, "nonzero") > n:
        raise ValueError(f"nonzero is {nonzero}, but there are only {n} features")
    size, rng = arguments.count(group_size, "group_size", 1), np.random.default_rng(seed)
    groups = np.arange(n) // size
    units, count = (np.arange(n), nonzero) if truth == "sparse" else (groups, -(-nonzero // size))
    is_used = np.isin(units, rng.choice(units[-1] + 1, count, replace=False))
    effects = rng.uniform(1, 2, n) * rng.choice([-1, 1], n)
    coef = np.where(is_used, effects[groups] if truth == "fused" else effects, 0)
    A = rng.standard_normal((m, n))
    y = A @ coef + arguments.nonnegative(noise, "noise") * rng.standard_normal(m)
    return Planted(A, np.where(y >= 0, 1.0, -1.0) if classes else y, coef, groups)
