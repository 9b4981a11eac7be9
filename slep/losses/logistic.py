"""The logistic loss."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from slep._core.types import Array, ArrayLike, Indices, LabelArray
from slep._ext.certified.losses import logistic
from slep.losses.base import Kernel, Loss
from slep.losses.classes import (
    class_numbers,
    distinct_classes,
    indicators,
    is_one_against_rest,
    likelier,
    read_labels,
)
from slep.losses.measures import OF_CLASSES, Measure


@dataclass(frozen=True)
class Logistic(Loss):
    """The logistic loss, for two classes. Its short name is "logistic".

        Σ_i w_i·log(1 + exp(-y_i·p_i)) / Σ_i w_i

    y may hold any two labels. The greater one counts as +1 and the other as -1, so p_i is the log
    odds of the greater.

    The scores for cross-validation are "log_loss" (the default), "deviance", "brier", "error",
    "accuracy", "balanced_accuracy" and "auc".
    """

    name = "logistic"
    summary = "logistic regression, for classes"
    has_classes = True
    is_mean = True
    has_likelihood = True
    why_unbounded = "features without a penalty separate the classes completely"

    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        signs = 2 * targets - 1
        if intercept and len(starts) > 2:
            _check_both_classes(signs, weights, starts)
        return logistic.Logistic(signs, weights, starts, intercept)

    def inverse_link(self, predictors: Array) -> Array:
        return scipy.special.expit(predictors)

    @property
    def scores(self) -> Mapping[str, Measure]:
        return OF_CLASSES

    def read(self, y: ArrayLike, name: str) -> LabelArray:
        return read_labels(y, name)

    def encode(self, y: LabelArray, weights: Array | None) -> tuple[Array, LabelArray]:
        classes = distinct_classes(y if weights is None else y[weights > 0])
        if len(classes) != 2:
            advice = '; for more classes give loss="multinomial"'
            raise ValueError(
                f"y holds the labels {np.array2string(classes, threshold=8)} but the {self.name} "
                f"loss needs two{advice if len(classes) > 2 else ''}"
            )
        return indicators(y, classes).astype(float), classes

    def strata(self, targets: Array) -> Indices | None:
        return class_numbers(targets)

    def decode(self, predictors: Array, classes: LabelArray | None) -> LabelArray:
        assert classes is not None
        if is_one_against_rest(classes):
            return classes[predictors.argmax(axis=-1)]
        return classes[likelier(predictors)]


def _check_both_classes(signs: Array, weights: Array, starts: Indices) -> None:
    used = np.sign(weights)
    balances, sizes = (np.add.reduceat(terms, starts[:-1]) for terms in (signs * used, used))
    if (lopsided := np.abs(balances) == sizes).any():
        raise ValueError(
            f"y holds one class only in task or column {np.argmax(lopsided)}, so its intercept "
            "would be infinite; leave it out, or set intercept=False"
        )
