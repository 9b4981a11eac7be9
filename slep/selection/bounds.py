"""The error bound of stability selection, solved for each of its three terms.

V counts the irrelevant features, of n, whose greatest frequency on the path reaches the threshold,
and q is the mean number of features that a half-sample selects anywhere on the path:

    E[V] ≤ q² / ((2·threshold - 1)·n)                  (Meinshausen and Bühlmann, 2010)

Given a number of complementary `pairs`, each function uses instead the tighter bound of Shah and
Samworth (2013), which assumes that the share of pairs selecting a feature twice is unimodal.
"""

import math

from slep._core.limits import resample_count
from slep._ext.core import arguments


def error_bound(q: float, threshold: float, n: int, pairs: int | None = None) -> float:
    """Bound the expected number of false selections in stability selection.

        E[false selections] ≤ q² / ((2·threshold - 1)·n)

    This is the bound of Meinshausen and Bühlmann (2010). It assumes that all irrelevant features
    are equally likely to be selected, and that the method is no worse than guessing.

    Args:
        q: The mean number of features that one half-sample selects anywhere on its path.
        threshold: The selection frequency that a feature must reach: above 0.5 and at most 1.
        n: The number of candidate features.
        pairs: The number of complementary pairs of half-samples (default None). If it is given, the
            tighter bound of Shah and Samworth (2013) is used wherever it applies. That bound also
            assumes that the fraction of pairs in which both halves select a feature has a unimodal
            distribution.

    Returns:
        The bound.
    """
    q, n = arguments.nonnegative(q, "q"), arguments.count(n, "n", 1)
    return _factor(_checked(threshold), q / n, pairs) * q * q / n


def threshold_for(q: float, bound: float, n: int, pairs: int | None = None) -> float:
    """Find the smallest threshold at which `error_bound` is at most a given bound.

    Args:
        q, n, pairs: As in `error_bound`.
        bound: The expected number of false selections to allow, above 0.

    Returns:
        The threshold, above 0.5. If even a threshold of 1 is too low, a ValueError is raised.
    """
    q, n = arguments.nonnegative(q, "q"), arguments.count(n, "n", 1)
    bound = arguments.positive(bound, "bound")
    threshold = max((1 + q * q / (n * bound)) / 2, math.nextafter(0.5, 1))
    if pairs is not None:
        runs = 2 * resample_count(pairs, "pairs")
        grid = (i / runs for i in range(runs // 2 + 1, runs + 1))
        met = (level for level in grid if error_bound(q, level, n, pairs) <= bound)
        threshold = min(threshold, next(met, math.inf))
    if threshold > 1:
        raise ValueError(
            f"bound is {bound:g}, which cannot be met: with q = {q:g} of {n} features it needs a "
            f"threshold of {threshold:.3g}, above 1. Allow more false selections, or reduce q to "
            f"{q_for(1, bound, n, pairs):.3g}"
        )
    return threshold


def q_for(threshold: float, bound: float, n: int, pairs: int | None = None) -> float:
    """Find the largest q at which `error_bound` is at most a given bound.

    Args:
        threshold, n, pairs: As in `error_bound`.
        bound: The expected number of false selections to allow, above 0.

    Returns:
        q, the mean number of features that one half-sample may select.
    """
    threshold, n = _checked(threshold), arguments.count(n, "n", 1)
    bound = arguments.positive(bound, "bound")
    plain = math.sqrt(bound * n * (2 * threshold - 1))
    if pairs is None:
        return plain
    unimodal = math.sqrt(bound * n / _factor(threshold, 0, pairs))
    return max(plain, min(unimodal, n * _largest_share(threshold, pairs) * (1 - 1e-12)))


def _factor(threshold: float, share: float, pairs: int | None) -> float:
    """C in E[V] ≤ C·q²/n, where share is q/n."""
    plain = 1 / (2 * threshold - 1)
    if pairs is None or share >= _largest_share(threshold, pairs):
        return plain
    level, step = _on_grid(threshold, pairs), 1 / (2 * pairs)
    if level <= 0.75:
        return 1 / (2 * (2 * level - 1 - step))
    return 4 * (1 - level + step) / (1 + 2 * step)


def _largest_share(threshold: float, pairs: int) -> float:
    """The q/n below which the unimodal bound holds."""
    excess, step = _on_grid(threshold, pairs) - 0.5, 1 / (2 * pairs)
    if excess < 1.5 * step:
        return 0
    squared = 1 / 3 if excess > 0.25 else max(excess, (excess - step) / 0.75)
    return math.sqrt(min(squared, 1 / 3))


def _on_grid(threshold: float, pairs: int) -> float:
    """The least frequency that 2·pairs runs can have and that reaches the threshold."""
    runs = 2 * resample_count(pairs, "pairs")
    return math.ceil(threshold * runs - 1e-9) / runs


def _checked(threshold: float) -> float:
    threshold = arguments.scalar(threshold, "threshold")
    if not 0.5 < threshold <= 1:
        raise ValueError(
            f"threshold is {threshold:g}; the bound needs one above 0.5, and at most 1"
        )
    return threshold
