"""Random data whose true coefficients are known."""

from typing import NamedTuple

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.core import arguments


class Planted(NamedTuple):
    """Simulated data with its true coefficients, as a named tuple.

    Attributes:
        A: The features, with one row per sample.
        y: The response of each sample.
        coef: The true coefficients.
        groups: The group label of each feature, as `slep.penalties.Group` takes it.
    """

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
    """Simulate a regression problem whose true coefficients are sparse and known.

        y = A·coef + normal noise

    A is standard normal. Each non-zero coefficient has a random sign and a size from 1 to 2.

    Args:
        truth: Where the effects are. "sparse" (the default) scatters them, "group" puts them in
            whole groups, and "fused" also makes them equal within each group.
        samples: The number of rows of A (default 100).
        features: The number of columns of A (default 200).
        nonzero: The number of features with an effect (default 10). For "group" and "fused" it is
            rounded up to whole groups.
        group_size: The number of consecutive features in each group (default 5).
        noise: The standard deviation of the noise (default 0.5).
        classes: Whether y is replaced by its sign, -1 or +1 (default False).
        seed: The seed of the random numbers (default 0).

    Returns:
        A `Planted` tuple (A, y, coef, groups).
    """
    arguments.choice(truth, "truth", ("sparse", "group", "fused"))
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
