"""The multinomial loss."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from slep._core.types import Array, ArrayLike, Indices, LabelArray
from slep._ext.certified.losses import multinomial
from slep.losses.base import Kernel, Loss
from slep.losses.classes import distinct_classes, read_labels
from slep.losses.measures import OF_JOINT_CLASSES, Measure

MOST_CLASSES = 1000
# More labels than this are taken for a quantity or an ID if they have under two samples each.
FEW_CLASSES = 20


@dataclass(frozen=True)
class Multinomial(Loss):
    """The multinomial loss, for three or more classes. Its short name is "multinomial".

        Σ_i w_i·(log Σ_l exp(p[i, l]) - p[i, y_i]) / Σ_i w_i

    Each class l has its own linear predictor, so coef has one column per class, even with two
    classes. y has one label per sample, or one column per class with a single 1 in each row.

    The scores for cross-validation are those of `Logistic`.
    """

    name = "multinomial"
    summary = "multinomial regression, for three or more classes"
    has_classes = True
    is_mean = True
    has_likelihood = True
    joins_columns = True
    why_unbounded = "features without a penalty separate the classes completely"

    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        """Build the compiled loss. The weights are repeated for each class."""
        k = len(starts) - 1
        return multinomial.Multinomial(targets.T.ravel(), k * weights, starts, intercept)

    def predictor_count(self, targets: Array) -> int:
        return targets.shape[1]

    def inverse_link(self, predictors: Array) -> Array:
        return scipy.special.softmax(predictors, axis=-1)

    @property
    def scores(self) -> Mapping[str, Measure]:
        return OF_JOINT_CLASSES

    def read(self, y: ArrayLike, name: str) -> LabelArray:
        labels = read_labels(y, name)
        if labels.ndim != 2 or labels.shape[1] == 1:
            return labels[:, 0] if labels.ndim == 2 else labels
        is_marks = labels.dtype.kind in "biuf" and np.isin(labels, (0, 1)).all()
        if not (is_marks and (labels.sum(axis=1) == 1).all()):
            raise ValueError(
                f"{name} has {labels.shape[1]} columns; the multinomial loss takes one label per "
                "sample, or one column per class with a single 1 in each row and 0 elsewhere"
            )
        return labels

    def encode(self, y: LabelArray, weights: Array | None) -> tuple[Array, LabelArray]:
        used = y if weights is None else y[weights > 0]
        if y.ndim == 2:
            if not (has_samples := used.any(axis=0)).all():
                raise ValueError(
                    f"column {has_samples.argmin()} of y marks no sample in use; leave it out"
                )
            _check_count(y.shape[1], len(used))
            return y.astype(float), np.arange(y.shape[1])
        classes = distinct_classes(used)
        if len(classes) == 1:
            raise ValueError(
                f"y holds one class only, {classes.tolist()[0]!r:.60}; at least two are needed"
            )
        _check_count(len(classes), len(used))
        return (y[:, None] == classes).astype(float), classes

    def strata(self, targets: Array) -> Indices:
        return targets.argmax(axis=1)

    def decode(self, predictors: Array, classes: LabelArray | None) -> LabelArray:
        assert classes is not None
        return classes[predictors.argmax(axis=-1)]

    def probabilities(self, predictors: Array, classes: LabelArray | None) -> Array:
        return self.inverse_link(predictors)


def _check_count(classes: int, samples: int) -> None:
    if classes > FEW_CLASSES and classes > 0.8 * samples:
        raise ValueError(
            f"y holds {classes:,} different labels in {samples:,} samples, so it looks like a "
            "measurement or an ID; the multinomial loss is for classes. For a numeric response "
            'give loss="squares"'
        )
    if classes > MOST_CLASSES:
        raise ValueError(f"y holds {classes:,} classes, and the limit is {MOST_CLASSES:,}")
