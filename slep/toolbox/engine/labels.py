"""Class labels, as every function with a logistic loss reads them."""

from itertools import pairwise

import numpy as np

from slep._core.types import Array, Indices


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


class Classes:
    """The two classes of each task: the samples' `weights`, and the `odds` of their totals."""

    def __init__(self, y: Array, starts: Indices, prior: tuple[float, float], task: str) -> None:
        self._is_positive, self._starts = y > 0, starts
        self.odds: list[float] = []
        total = 0.0
        for number, (start, stop) in enumerate(pairwise(starts.tolist()), 1):
            count = int(np.count_nonzero(self._is_positive[start:stop]))
            if count in (0, stop - start):
                raise ValueError(
                    f"{task} {number} of y has {count} positive labels out of {stop - start}; "
                    "the logistic loss needs both classes in each"
                )
            positive, negative = prior[0] * count, prior[1] * (stop - start - count)
            self.odds.append(positive / negative)
            total += positive + negative
        self._pair = prior[0] / total, prior[1] / total
        self.weights = np.where(self._is_positive, *self._pair)

    def log_odds(self) -> Array:
        """The best intercepts at x = 0."""
        return np.log(self.odds)

    def negative_slope(self, exchanged: bool) -> Array:
        """Minus the slope of the loss there, or with the classes' shares `exchanged`."""
        positive, negative = self._pair
        odds = [1 / each for each in self.odds] if exchanged else self.odds
        pairs = [(positive / (1 + each), -negative * each / (1 + each)) for each in odds]
        if len(pairs) == 1:
            return np.where(self._is_positive, *pairs[0])
        sizes = self._starts[1:] - self._starts[:-1]
        return np.where(self._is_positive, *np.array(pairs).repeat(sizes, axis=0).T)
