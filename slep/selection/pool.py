"""A and y, converted once for all resamples. The rows of several tasks are numbered in one run."""

from itertools import pairwise
from typing import Any

import numpy as np

from slep._core.features import matched, names_in
from slep._core.labels import check_order, label_array, row_labels
from slep._core.types import Array, Indices, MatrixLike
from slep._ext.core.arguments import finite_array
from slep._ext.designs.narrow import KINDS
from slep.selection.draws import codes, strata_of
from slep.selection.rows import is_sparse, product, shareable
from slep.solve import Path
from slep.solve.samples import (
    check_pairing,
    check_samples,
    is_task_list,
    read_weights,
    task_list,
    two_classes,
)


class SamplePool:
    """`blocks` has one matrix a task, and `y` and `weights` one row a sample.

    Under the logistic loss, `targets` is y as 0 and 1, and `classes` numbers each sample's class
    if it has just one.
    """

    def __init__(self, A: Any, y: Any, logistic: bool, sample_weight: Any = None) -> None:
        self.has_tasks = is_task_list(A)
        given = list(A) if self.has_tasks else [A]
        self._suffixes = [f"[{i}]" for i in range(len(A))] if self.has_tasks else [""]
        self._row_labels = [
            {"A" + suffix: row_labels(a)} for a, suffix in zip(given, self._suffixes, strict=True)
        ]
        given, self.features = matched(given, ["A" + suffix for suffix in self._suffixes])
        self.feature_names = names_in(self.features)
        self.blocks = [block if _is_narrow(block) else shareable(block) for block in given]
        self.starts = np.cumsum([0, *(block.shape[0] for block in self.blocks)], dtype=np.intp)
        self.m, self.n = int(self.starts[-1]), self.blocks[0].shape[1]
        self.y = self.joined(y, "y")
        self.weights = None
        if sample_weight is not None:
            weights = self.joined(sample_weight, "sample_weight")
            check_pairing(None, y, sample_weight)
            self.weights = read_weights(weights, self.y.shape, "sample_weight")
        self.classes: Indices | None = None
        if logistic:
            self._read_labels()
        else:
            self.y = self.targets = finite_array(self.y, "y")
        self.strata = strata_of(self.starts, self.classes)

    def _read_labels(self) -> None:
        self.labels = two_classes(self.y)
        places = (self.y == self.labels[1]).astype(np.intp)
        self.targets = places.astype(float)
        if places.size == self.m:
            self.classes = places.ravel()
        elif (places.sum(axis=1) == 1).all():
            self.classes, self.labels = places.argmax(axis=1), np.arange(places.shape[1])

    def joined(self, values: Any, name: str) -> Any:
        """An array with one row a sample, from that or from a list with one a task."""
        given = task_list(values, len(self.blocks), name) if self.has_tasks else [values]
        for part, suffix, seen in zip(given, self._suffixes, self._row_labels, strict=True):
            seen[name + suffix] = row_labels(part)
            check_order(seen)
        parts = [_plain(part, name) for part in given]
        for part, block in zip(parts, self.blocks, strict=True):
            check_samples(part, block.shape[0], name, self.has_tasks)
        return np.concatenate([part.ravel() for part in parts]) if self.has_tasks else parts[0]

    def read_groups(self, groups: Any) -> Indices | None:
        """One number a sample, from one label a sample."""
        return None if groups is None else codes(self.joined(groups, "groups"), self.m, "groups")

    @property
    def A(self) -> Any:
        return self.blocks if self.has_tasks else self.blocks[0]

    def as_given(self, values: Any) -> Any:
        """The inverse of `joined`."""
        return np.split(values, self.starts[1:-1]) if self.has_tasks else values

    def rows_as_given(self, rows: Indices) -> Any:
        return rows_by_task(rows, self.starts) if self.has_tasks else rows

    def check_training(self, rows: Indices) -> None:
        if self.classes is not None or self.has_tasks:
            check_strata(self.strata, rows)

    def predictions(self, fits: Path, rows: Indices) -> Array:
        """A[rows] @ coef + intercept, as fits x rows, or fits x rows x responses."""
        if hasattr(fits, "held_out"):
            return fits.held_out(self.rows_as_given(rows))
        coef, k = fits.sparse_coef, int(np.prod(fits.coef_shape[1:]))
        used = np.unique(coef.indices // k)
        entries = (used[:, None] * k + np.arange(k)).ravel()
        x = coef[:, entries].toarray().reshape(len(fits), len(used), k).transpose(1, 0, 2)
        if not self.has_tasks:
            products = product(self.A, rows, used, x.reshape(len(used), len(fits) * k))
            scores = products.reshape(len(rows), len(fits), *fits.coef_shape[1:]) + fits.intercept
        else:
            tasks = enumerate(zip(self.A, self.rows_as_given(rows), strict=True))
            scores = np.vstack(
                [product(A, own, used, x[:, :, t]) + fits.intercept[:, t] for t, (A, own) in tasks]
            )
        return scores.swapaxes(0, 1)


def rows_by_task(rows: Indices, starts: Indices) -> list[Indices]:
    """Ascending row numbers, counted anew in each task."""
    cuts = pairwise(np.searchsorted(rows, starts))
    return [rows[a:b] - start for (a, b), start in zip(cuts, starts, strict=False)]


def check_strata(strata: Indices, rows: Indices) -> None:
    sizes = np.bincount(strata)
    missing = (np.bincount(strata[rows], minlength=len(sizes)) == 0) & (sizes > 0)
    if missing.any():
        raise ValueError(
            f"a training set has none of the {sizes[missing][0]} samples of one class or task of "
            "y; each needs at least two samples, which must not all be held out together"
        )


def _is_narrow(A: MatrixLike) -> bool:
    """Whether the solver reads A as it is, where doubles would take several times the memory."""
    return type(A) is np.ndarray and A.ndim == 2 and A.size > 0 and A.dtype in KINDS


def _plain(values: Any, name: str) -> Any:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; leave those samples out")
    return label_array(values.toarray() if is_sparse(values) else values)
