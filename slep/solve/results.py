"""What the certified solver returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.features import TaskFeatures, check_width, features_of, names_in, read_columns
from slep._core.samples import is_task_list
from slep._core.types import Array, Indices, LabelArray, MatrixLike
from slep.losses import Loss, Squares
from slep.losses.stored import loss_of_stored_fit
from slep.penalties.index_sets import IndexSets


class ConvergenceWarning(UserWarning):
    """A fit stopped before its duality gap met the tolerance."""


class _Stored:
    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of the first release has no loss."""
        vars(self).update({"loss": loss_of_stored_fit(state.get("classes"))} | state)


@dataclass(frozen=True, eq=False)
class Fit(_Stored):
    """A minimiser, and the proof of how good it is.

    Attributes:
        coef: n coefficients with exact zeros, or n x k for several responses or tasks.
        intercept: A float, or k of them; 0 without an intercept.
        lam: The weight of the penalty.
        objective: The value reached.
        gap: The duality gap: the objective exceeds its minimum by no more than this.
        converged: Whether gap <= tol·objective.
        iterations: The passes that were made over the working set.
        classes: For the logistic loss the two labels, of which the second is the positive one.
        features: What the fit keeps of named columns, to find them in new data.
        loss: The loss, from slep.losses.
        groups: The penalty's groups, as indices into coef, or None.
    """

    coef: Array = field(repr=False)
    intercept: Any
    lam: float
    objective: float
    gap: float
    converged: bool
    iterations: int
    classes: LabelArray | None = field(default=None, repr=False)
    features: TaskFeatures = field(default=(), repr=False)
    loss: Loss = field(default=Squares(), repr=False)
    groups: IndexSets | None = field(default=None, repr=False)

    @property
    def support(self) -> Indices:
        """The features with a coefficient that is not 0."""
        return _support(self.coef)

    @property
    def feature_names(self) -> LabelArray | None:
        """The columns of a DataFrame, the markers of Genotypes, or None."""
        return names_in(self.features)

    def columns(self, A: MatrixLike, used: Indices | None = None, task: int = 0) -> MatrixLike:
        """The features `used`, by default all, from new samples, in the order of coef.

        They are found by name if the fit and A both have names. Genotypes then count the fit's
        alleles, and its means stand for missing calls. Other columns of A are not read.
        """
        n, features = len(self.coef), self.features or (None,)
        known = features[task % len(features)] or next(filter(None, features), None)
        name = f"A[{task}]" if task else "A"
        return read_columns(A, known, n, np.arange(n) if used is None else used, name)

    def decision(self, A: MatrixLike) -> Any:
        """A @ coef + intercept; for a list of tasks, a list. Under the logistic loss, log odds.

        Columns with names are matched by name. Those with a coefficient of 0 may be absent or NaN.
        """
        if not is_task_list(A):
            return self._product(A, self.coef, 0) + self.intercept
        if self.coef.shape[1:] != (len(A),):
            raise ValueError(f"A is a list of {len(A)} tasks but coef has shape {self.coef.shape}")
        return [self._product(a, self.coef[:, t], t) + self.intercept[t] for t, a in enumerate(A)]

    def _product(self, A: MatrixLike, coef: Array, task: int) -> Array:
        is_plain = type(A) is np.ndarray and A.dtype.char in "df"
        if self.features and self.features[0] is not None and self.features[0].goes_by_column:
            is_plain = False
        is_opaque = hasattr(A, "matvec") and features_of(A) is None
        if is_plain or is_opaque:
            check_width(A, len(coef), "A")
            with np.errstate(invalid="ignore"):
                scores = A @ coef
            if is_opaque or np.isfinite(scores).all():
                return scores
        used = _support(coef)
        return self.columns(A, used, task) @ coef[used]

    def predict(self, A: MatrixLike) -> Any:
        """The predicted responses, or under the logistic loss the likelier labels."""
        scores = self.decision(A)
        if is_task_list(A):
            return [self.loss.decode(s, self.classes) for s in scores]
        return self.loss.decode(scores, self.classes)


def _support(coef: Array) -> Indices:
    return np.flatnonzero(coef.reshape(len(coef), -1).any(axis=1))


class Nonzeros(NamedTuple):
    """The three arrays of a CSR matrix, under SciPy's names."""

    data: Array
    indices: Indices
    indptr: Indices


@dataclass(frozen=True, eq=False, repr=False)
class Path(_Stored, Sequence[Fit]):
    """Fits at several lambdas. path[i] is a Fit; every attribute has one entry a fit.

    Attributes:
        lambdas: In the order given.
        lambda_max: The least lam at which every penalised coefficient is 0.
        sparse_coef: The coefficients as a CSR array with one row a fit, each flattened in C order.
        nonzeros: Its data, indices and indptr.
        coef_shape: The shape of one fit's coefficients.
        intercept, objective, gap, converged, iterations, classes, features, loss, groups: As in a
            Fit.
        variances: Of the features, with one row per task, or one that all share; without an
            intercept, their mean squares. None for an operator.
    """

    lambdas: Array
    lambda_max: float
    nonzeros: Nonzeros
    coef_shape: tuple[int, ...]
    intercept: Array
    objective: Array
    gap: Array
    converged: NDArray[np.bool_]
    iterations: Indices
    classes: LabelArray | None = None
    features: TaskFeatures = ()
    loss: Loss = field(default=Squares())
    groups: IndexSets | None = None
    variances: Array | None = None

    @property
    def coef(self) -> Array:
        """All coefficients as a new dense array, so that path.coef[i] equals path[i].coef."""
        parts, coef = self.nonzeros, np.zeros((len(self), math.prod(self.coef_shape)))
        fits = np.arange(len(self)).repeat(parts.indptr[1:] - parts.indptr[:-1])
        coef[fits, parts.indices] = parts.data
        return coef.reshape(len(self), *self.coef_shape)

    @cached_property
    def sparse_coef(self) -> Any:
        """Made when first read: SciPy needs 50 µs for it, a tenth of a whole small path."""
        data, indices, indptr = self.nonzeros
        shape = len(self), math.prod(self.coef_shape)
        return scipy.sparse.csr_array((data, indices, indptr), shape)

    def __len__(self) -> int:
        return len(self.lambdas)

    @overload
    def __getitem__(self, i: int) -> Fit: ...
    @overload
    def __getitem__(self, i: slice) -> list[Fit]: ...
    def __getitem__(self, i: int | slice) -> Fit | list[Fit]:
        if isinstance(i, slice):
            return [self[j] for j in range(len(self))[i]]
        i = range(len(self))[i]
        held = slice(self.nonzeros.indptr[i], self.nonzeros.indptr[i + 1])
        coef = np.zeros(self.coef_shape)
        coef.ravel()[self.nonzeros.indices[held]] = self.nonzeros.data[held]
        return Fit(
            coef,
            self.intercept[i].copy() if coef.ndim == 2 else float(self.intercept[i]),
            float(self.lambdas[i]),
            float(self.objective[i]),
            float(self.gap[i]),
            bool(self.converged[i]),
            int(self.iterations[i]),
            self.classes,
            self.features,
            self.loss,
            self.groups,
        )

    def __repr__(self) -> str:
        return (
            f"<Path of {len(self)} fits, lam from {self.lambdas[0]:.4g} to {self.lambdas[-1]:.4g}, "
            f"{np.count_nonzero(self.converged)} converged>"
        )
