"""Real and random data for a first try."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from slep._core.types import Array
from slep.datasets.simulation import Planted, planted

__all__ = ["Dataset", "Planted", "breast_cancer", "planted"]


class Dataset(NamedTuple):
    A: Array
    y: Array
    names: list[str]


def breast_cancer() -> Dataset:
    """30 measurements of the cell nuclei in each of 569 biopsies; y is 1 for a malignant one.

    This is the Breast Cancer Wisconsin (Diagnostic) data of W. H. Wolberg, W. N. Street and
    O. L. Mangasarian, from the UCI Machine Learning Repository by way of scikit-learn.
    """
    header, *rows = (files(__name__) / "breast_cancer.csv").read_text().splitlines()
    table = np.loadtxt(rows, delimiter=",")
    return Dataset(table[:, :-1].copy(), table[:, -1].copy(), header.split(",")[:-1])
