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
    """Warns that a fit stopped before it met the tolerance `tol`.

    The fit is still returned, with `converged` set to False. The message says what to try.
    """


@dataclass(frozen=True, eq=False, repr=False)
class Fit(LinearModel):
    """A fitted model, as `slep.fit` returns it.

    Print it for a summary. Use `predict` for new samples, `to_frame` for a table of the
    coefficients, and `save` to write it to a file.

    Attributes:
        coef: The n coefficients, or an n x k matrix for k responses, tasks or classes. Those of
            features that are not selected are exactly 0.
        intercept: A float, or an array of k. It is 0 if no intercept was fitted.
        lam: The weight of the penalty. It is the value used, also if a fraction was given.
        objective: The value of the loss plus the penalties at this fit.
        gap: The duality gap. The objective exceeds its minimum by no more than this.
        converged: Whether the gap is at most tol times the objective.
        iterations: The number of passes that the solver made.
        classes: The labels of y in ascending order, or None if the loss has no classes. Under the
            logistic loss with two labels, the second is the positive class. Otherwise there is one
            label per column of coef.
        features: What the fit needs to find its columns in new data. For their names, use
            `feature_names`.
        loss: The loss, as an instance from `slep.losses`.
        groups: The groups of the penalty, each as an array of indices into coef, or None.
        response_names: The names of the responses, if y was a Series or a data frame, or None.
            Tasks have one name each, or one for all.
        task_labels: The labels of the tasks, if `with_names` was given them, or None.
        task_column: The name of the column that gives each sample's task, if `with_names` was given
            it, or None.
        has_offset: Whether the fit had an offset. If so, predictions need one too.
        baseline: Under the Cox loss, the cumulative baseline hazard that `survival` uses. Otherwise
            None.
        chosen_groups: Under `LatentGroup`, a boolean mask of the selected groups. Otherwise None.
        offset_column: The name of the column that held the offset, if `with_names` was given it, or
            None.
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
        """The shape of `coef`."""
        return self.coef.shape

    @property
    def support(self) -> Indices:
        """The indices of the features that have a non-zero coefficient, in ascending order."""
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
        """Return the intercept and the coefficients as a pandas DataFrame, one row per feature.

        The values are in the column "coef", or in one column per response, task or class. With
        categorical data, the columns "column" and "level" say what each feature stands for. If the
        penalty has groups, the column "group" names them.

        Args:
            selected: Whether to leave out the features whose coefficients are 0 (default False).
        """
        used = self.support if selected else np.arange(len(self.coef))
        return frames.of_fit(self, self._unpenalised_terms(), used, self.coef[used])

    def save(self, path: FilePath) -> None:
        """Write the model to a JSON file, which `slep.load` reads.

        Args:
            path: The name of the file. An existing file is replaced.
        """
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
    """The fits at several lambdas, as `slep.path` returns them.

    It is a sequence: `path[i]` is the `Fit` at `lambdas[i]`. The results of `decision`, `predict`,
    `predict_proba` and `survival` have an extra first axis, with one entry per fit.

    The attributes that are not listed here are those of `Fit`.

    Attributes:
        lambdas: The weights of the penalty, in the order in which they were given.
        lambda_max: The smallest lam at which every penalised coefficient is 0.
        intercept, objective, gap, converged, iterations: As in `Fit`, but as arrays with one entry
            per fit.
        nonzeros: The arrays data, indices and indptr of `sparse_coef`.
        coef_shape: The shape of the coefficients of one fit.
        variances: The variances of the features, in one row per task or in one row for all. Without
            an intercept they are mean squares. None if A is a linear operator.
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
        """All coefficients as a new dense array, in which `coef[i]` equals `path[i].coef`."""
        parts, coef = self.nonzeros, np.zeros((len(self), math.prod(self.coef_shape)))
        fits = np.arange(len(self)).repeat(parts.indptr[1:] - parts.indptr[:-1])
        coef[fits, parts.indices] = parts.data
        return coef.reshape(len(self), *self.coef_shape)

    @cached_property
    def sparse_coef(self) -> Any:
        """All coefficients as a SciPy CSR array, with one row per fit, flattened in C order."""
        data, indices, indptr = self.nonzeros
        shape = len(self), math.prod(self.coef_shape)
        return scipy.sparse.csr_array((data, indices, indptr), shape)

    @property
    def support(self) -> Indices:
        """The indices of the features that at least one fit uses, in ascending order."""
        data, indices, _ = self.nonzeros
        return np.unique(indices[data != 0] // math.prod(self.coef_shape[1:]))

    def coef_of(self, features: Indices) -> Array:
        """Return `coef[:, features]` for an array of indices, without building all of `coef`."""
        k = math.prod(self.coef_shape[1:])
        part = self.sparse_coef[:, (features[:, None] * k + np.arange(k)).ravel()]
        return part.toarray().reshape(len(self), len(features), *self.coef_shape[1:])

    def deviations_of(self, features: Indices) -> Array | None:
        """Return the square roots of these features' `variances`, or None if there are none.

        The result has one row per feature, and one column per row of `variances`.
        """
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
        """Return the intercepts and the coefficients as a pandas DataFrame, one row per lambda.

        There is one column per feature. With several responses, tasks or classes, the columns have
        two levels, and the features are the lower one.

        Args:
            selected: Whether to leave out the features that no fit uses (default False).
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
