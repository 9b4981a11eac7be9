"""Real and simulated data for a first try."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from slep._core.types import Array
from slep.datasets.simulation import Planted, planted

__all__ = ["Dataset", "Planted", "breast_cancer", "planted"]


class Dataset(NamedTuple):
    """A data set, as a named tuple.

    Attributes:
        A: The features, with one row per sample.
        y: The response of each sample.
        names: The name of each feature.
    """

    A: Array
    y: Array
    names: list[str]


def breast_cancer() -> Dataset:
    """Load 30 measurements of the cell nuclei in each of 569 breast biopsies.

    This is the Breast Cancer Wisconsin (Diagnostic) data of W. H. Wolberg, W. N. Street and O. L.
    Mangasarian, from the UCI Machine Learning Repository by way of scikit-learn.

    Returns:
        A `Dataset` (A, y, names), where y is 1 for a malignant tumour and 0 for a benign one.
    """
    header, *rows = (files(__name__) / "breast_cancer.csv").read_text().splitlines()
    table = np.loadtxt(rows, delimiter=",")
    return Dataset(table[:, :-1].copy(), table[:, -1].copy(), header.split(",")[:-1])
