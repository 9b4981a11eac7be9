"""What the certified solver returns."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.display import Summary
from slep._core.drafts import FilePath
from slep._core.features import TaskFeatures, check_width, features_of
from slep._core.types import Array, Indices, LabelArray, MatrixLike
from slep.losses import Baseline, Loss, Squares
from slep.penalties.index_sets import IndexSets
from slep.solve import frames, saving, summaries
from slep.solve.linear_model import LinearModel
from slep.solve.naming import Names

if TYPE_CHECKING:
    import pandas


class ConvergenceWarning(UserWarning):
    """A fit stopped before its duality gap met the tolerance."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit(LinearModel):
    """A minimiser, and the proof of how good it is.

    Attributes:
        coef: n coefficients with exact zeros, or n x k for several responses or tasks.
        intercept: A float, or k of them; 0 without an intercept.
        lam: The weight of the penalty.
        objective: The value reached.
        gap: The duality gap: the objective exceeds its minimum by no more than this.
        converged: Whether gap <= tol·objective.
        iterations: The passes that were made over the working set.
        classes: For the logistic loss the two labels, of which the second is the positive one; or
            three or more, each with a column of coef that sets it against the rest. For the
            multinomial loss, the label of each column of coef.
        features: What the fit keeps of named columns, to find them in new data.
        loss: The loss, from slep.losses.
        groups: The penalty's groups, as indices into coef, or None.
        response_names: The name of a Series or the columns of a frame, or None. Tasks have one
            each, or one that all share.
        task_labels, task_column: What `with_names` was told of the tasks, or None.
        has_offset: Whether the fit had an offset, which predictions then need too.
        baseline: Under the Cox loss, the cumulative hazard that `survival` uses. Else None.
        chosen_groups: Under LatentGroup, the mask of the groups that make up coef. Else None.
        offset_column: What `with_names` was told of the offset, or None.
    """

    coef: Array
    intercept: Any
    lam: float
    objective: float
    gap: float
    converged: bool
    iterations: int
    classes: LabelArray | None = None
    features: TaskFeatures = ()
    loss: Loss = field(default=Squares())
    groups: IndexSets | None = None
    response_names: Names = None
    task_labels: Names = None
    task_column: Hashable = None
    has_offset: bool = False
    baseline: Baseline | None = None
    chosen_groups: NDArray[np.bool_] | None = None
    offset_column: Hashable = None

    @property
    def coef_shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return self.coef.shape

    @property
    def support(self) -> Indices:
        """The features with a coefficient that is not 0."""
        return _support(self.coef)

    def _linear(self, A: MatrixLike) -> Any:
        if not self._has_tasks(A):
            return self._product(A, self.coef, 0) + self.intercept
        return [self._product(a, self.coef[:, t], t) + self.intercept[t] for t, a in enumerate(A)]

    def _product(self, A: MatrixLike, coef: Array, task: int) -> Array:
        is_plain = type(A) is np.ndarray and A.dtype.char in "df"
        if self.features and self.features[0] is not None and self.features[0].goes_by_column:
            is_plain = False
        is_opaque = _is_opaque(A)
        if is_plain or is_opaque:
            check_width(A, len(coef), "A")
            with np.errstate(invalid="ignore"):
                scores = A @ coef
            if is_opaque or np.isfinite(scores).all():
                return scores
        used = _support(coef)
        return self.columns(A, used, task) @ coef[used]

    def to_frame(self, selected: bool = False) -> "pandas.DataFrame":
        """The intercept and the coefficients, with one row per feature.

        They are in the column "coef", or in one column per response, task or class. The columns
        "column" and "level" follow if there are categoricals, and "group" if there are groups.

        Args:
            selected: Whether to leave out the features whose coefficients are 0.
        """
        used = self.support if selected else np.arange(len(self.coef))
        return frames.of_fit(self, self._unpenalised_terms(), used, self.coef[used])

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for slep.load. A file at that path is replaced."""
        saving.save(self, path)

    def _summary(self) -> Summary:
        return summaries.of_fit(self, self._unpenalised_terms(), self._notes())


def _is_opaque(A: MatrixLike) -> bool:
    """Whether A gives products only."""
    return hasattr(A, "matvec") and features_of(A) is None


def _support(coef: Array) -> Indices:
    return np.flatnonzero(coef.reshape(len(coef), -1).any(axis=1))


class Nonzeros(NamedTuple):
    """The three arrays of a CSR matrix, under SciPy's names."""

    data: Array
    indices: Indices
    indptr: Indices


@dataclass(frozen=True, eq=False, repr=False)
class Path(LinearModel, Sequence[Fit]):
    """Fits at several lambdas. path[i] is a Fit; every attribute has one entry a fit.

    So have the results of decision, predict, predict_proba and survival, along their first axis.

    Attributes:
        lambdas: In the order given.
        lambda_max: The least lam at which every penalised coefficient is 0.
        sparse_coef: The coefficients as a CSR array with one row a fit, each flattened in C order.
        nonzeros: Its data, indices and indptr.
        coef_shape: The shape of one fit's coefficients.
        variances: Of the features, with one row per task, or one that all share; without an
            intercept, their mean squares. None for an operator.

    The other attributes are as in a Fit.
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
    response_names: Names = None
    task_labels: Names = None
    task_column: Hashable = None
    has_offset: bool = False
    baseline: Baseline | None = None
    chosen_groups: NDArray[np.bool_] | None = None
    offset_column: Hashable = None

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

    @property
    def support(self) -> Indices:
        """The features that any of the fits uses."""
        data, indices, _ = self.nonzeros
        return np.unique(indices[data != 0] // math.prod(self.coef_shape[1:]))

    def coef_of(self, features: Indices) -> Array:
        """As coef[:, features], without making the others."""
        k = math.prod(self.coef_shape[1:])
        part = self.sparse_coef[:, (features[:, None] * k + np.arange(k)).ravel()]
        return part.toarray().reshape(len(self), len(features), *self.coef_shape[1:])

    def deviations_of(self, features: Indices) -> Array | None:
        """The roots of their `variances`, as features x tasks, or features x 1. Or None."""
        return None if self.variances is None else np.sqrt(self.variances[:, features].T)

    def _linear(self, A: MatrixLike) -> Any:
        """A is read once for all fits."""
        used = self.support
        coef, intercept = self.coef_of(used), self.intercept
        if not self._has_tasks(A):
            return self._scores(A, used, coef, intercept, 0)
        own = [np.flatnonzero(coef[:, :, t].any(axis=0)) for t in range(len(A))]
        return [
            self._scores(a, used[own[t]], coef[:, own[t], t], intercept[:, t], t)
            for t, a in enumerate(A)
        ]

    def _scores(
        self, A: MatrixLike, used: Indices, coef: Array, intercept: Array, task: int
    ) -> Array:
        factor = np.moveaxis(coef, 1, 0).reshape(len(used), intercept.size)
        if _is_opaque(A):
            check_width(A, self.coef_shape[0], "A")
            whole = np.zeros((self.coef_shape[0], intercept.size))
            whole[used] = factor
            products = A @ whole
        else:
            products = self.columns(A, used, task) @ factor
        samples = products.shape[:-1]
        return np.moveaxis(products.reshape(samples + intercept.shape) + intercept, len(samples), 0)

    def to_frame(self, selected: bool = False) -> "pandas.DataFrame":
        """The intercept and the coefficients, with one row per lambda and one column per feature.

        Several responses, tasks or classes are the upper level of the columns.

        Args:
            selected: Whether to leave out the features that no fit uses.
        """
        used = self.support if selected else np.arange(self.coef_shape[0])
        return frames.of_path(
            self, self.lambdas, self._unpenalised_terms(), used, self.coef_of(used)
        )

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
            self.response_names,
            self.task_labels,
            self.task_column,
            self.has_offset,
            self.baseline and self.baseline.of_fits(i),
            chosen_groups=None if self.chosen_groups is None else self.chosen_groups[i],
            offset_column=self.offset_column,
        )

    def _summary(self) -> Summary:
        return summaries.of_path(self, self._notes())
