"""From labels to numbers and back. The classes are the distinct labels, in ascending order."""

import numpy as np
import scipy
from numpy.typing import NDArray

from slep._core.labels import label_array
from slep._core.types import Array, ArrayLike, Indices, LabelArray
from slep._ext.core.arguments import finite_array


def read_labels(y: ArrayLike, name: str) -> LabelArray:
    labels = label_array(y, name)
    if labels.dtype.kind in "fc":
        finite_array(labels, name)
    return labels


def distinct_classes(labels: LabelArray) -> LabelArray:
    try:
        classes = np.unique(labels)
    except TypeError:
        classes = np.array([np.nan])
    if (classes != classes).any():
        raise ValueError("y holds missing labels, or labels of several types")
    return classes


def indicators(labels: LabelArray, classes: LabelArray) -> NDArray[np.bool_]:
    """Whether each label is the second of two classes. More classes get one column each."""
    return labels == classes[1] if len(classes) == 2 else labels[:, None] == classes


def class_numbers(marks: Array | NDArray[np.bool_]) -> Indices | None:
    """The class of each row of `indicators`; None if a row has several classes, or none."""
    if marks.size == len(marks):
        return marks.ravel().astype(np.intp)
    return marks.argmax(axis=1) if (marks.sum(axis=1) == 1).all() else None


def likelier(odds: Array) -> Indices:
    """The likelier of two classes, from the log odds of the second. A tie goes to the first."""
    return (odds > 0).astype(np.intp)


def likeliest(odds: Array) -> Indices:
    """The class of each row, from log odds in the shape of `indicators`."""
    return likelier(odds) if odds.ndim == 1 else odds.argmax(axis=-1)


def is_one_against_rest(classes: LabelArray | None) -> bool:
    """Whether a fit with these classes has one column of coefficients per class."""
    return classes is not None and len(classes) > 2


def shares_of_odds(odds: Array) -> Array:
    """Each class's probability against the rest, from its log odds, scaled to sum to 1."""
    return scipy.special.softmax(scipy.special.log_expit(odds), axis=-1)
