"""What a Fit and a Path share: their names, and their predictions."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.display import Displayed
from slep._core.features import TaskFeatures, names_in, read_columns
from slep._core.labels import as_labels, check_order, row_labels
from slep._core.offsets import check_offset, need_offset, read_offset
from slep._core.samples import is_task_list, task_list
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike, PerSample
from slep._ext.core.arguments import vector
from slep.losses import Baseline, Loss
from slep.losses.classes import is_one_against_rest
from slep.losses.stored import loss_of_stored_fit
from slep.penalties.index_sets import IndexSets
from slep.solve.naming import Names, class_counts, read_classes, read_names, renamed

INTERCEPT = "(intercept)"

Self = TypeVar("Self", bound="LinearModel")
# The name and the value of each term that a model has beside its features.
Terms = list[tuple[Hashable, Any]]


class LinearModel(Displayed):
    """The base class of `Fit` and `Path`. `Fit` describes the attributes."""

    coef_shape: tuple[int, ...]
    intercept: Any
    classes: LabelArray | None
    features: TaskFeatures
    loss: Loss
    groups: IndexSets | None
    response_names: Names
    task_labels: Names
    task_column: Hashable
    has_offset: bool
    baseline: Baseline | None
    chosen_groups: NDArray[np.bool_] | None
    offset_column: Hashable

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of the first release has no loss."""
        vars(self).update({"loss": loss_of_stored_fit(state.get("classes"))} | state)

    @property
    def support(self) -> Indices:
        raise NotImplementedError

    def _linear(self, A: MatrixLike) -> Any:
        """A @ coef + intercept."""
        raise NotImplementedError

    @property
    def feature_names(self) -> LabelArray | None:
        """The name of each row of `coef`, or None if the data had no names.

        A name is that of a column or of a genetic marker, or "column=level" for a level of a
        categorical column.
        """
        return names_in(self.features)

    @property
    def coding(self) -> Coding | None:
        """How the columns of a table became features, or None if they were used as they are.

        A fit has one if the table had text or categories, or if on_missing was not "error".
        """
        first = next(filter(None, self.features), None)
        return first if isinstance(first, Coding) else None

    @property
    def has_class_columns(self) -> bool:
        """Whether `coef` has one column per class."""
        return is_one_against_rest(self.classes) or (
            self.loss.has_classes and self.loss.joins_columns
        )

    @property
    def output_labels(self) -> list[Hashable]:
        """The class, task or response of each column of `coef`, or its index if it has no name."""
        k = math.prod(self.coef_shape[1:])
        classes = self.classes if self.has_class_columns else None
        responses = None if self.loss.joins_columns else self.response_names
        known = (classes, self.task_labels, responses, range(k))
        return as_labels(next(own for own in known if own is not None and len(own) == k))

    def labels_of(self, features: Indices) -> list[Hashable]:
        """Return the names of the features at these indices, or the indices if there are none."""
        names = self.feature_names
        return as_labels(features if names is None else names[features])

    def column_labels_of(self, features: Indices) -> list[Hashable]:
        """As `labels_of`, but each level of a categorical column gets the name of the column."""
        coding = self.coding
        if coding is None or not coding.goes_by_column:
            return self.labels_of(features)
        return as_labels(coding.columns[coding.column_of[features]])

    @property
    def selected_columns(self) -> list[Hashable]:
        """The names of the selected columns of A, or their indices if they have no names.

        A categorical column is listed once.
        """
        used, coding = self.support, self.coding
        if coding is not None:
            used = used[np.unique(coding.column_of[used], return_index=True)[1]]
        return self.column_labels_of(used)

    @property
    def selected_groups(self) -> list[Hashable]:
        """The labels of the penalty's selected groups, or their indices if they have no labels."""
        return list(self.groups_among(self.support))

    def groups_among(self, features: Indices) -> dict[Hashable, Indices]:
        """Sort an array of feature indices into the groups of the penalty.

        Returns:
            A dict from the label of each group to those of the features that it contains. Groups
            that contain none are left out. Under `LatentGroup`, only the selected groups count.
        """
        if (groups := self.groups) is None:
            return {}
        is_among = np.isin(groups.members, features)
        if self.chosen_groups is not None:
            is_among &= np.atleast_2d(self.chosen_groups).any(axis=0).repeat(groups.sizes)
        owners = np.arange(len(groups)).repeat(groups.sizes)[is_among]
        found, firsts = np.unique(owners, return_index=True)
        labels = range(len(groups)) if groups.labels is None else groups.labels
        parts = np.split(groups.members[is_among], firsts)[1:]
        return {labels[g]: part for g, part in zip(found, parts, strict=True)}

    def _unpenalised_terms(self) -> Terms:
        return [(INTERCEPT, self.intercept)] if self.loss.has_intercept else []

    def _notes(self) -> list[str]:
        """What a subclass adds to the printed form."""
        return []

    def with_names(
        self: Self,
        *,
        features: Any = None,
        responses: Any = None,
        classes: Any = None,
        tasks: Any = None,
        task_column: Hashable = None,
        offset_column: Hashable = None,
    ) -> Self:
        """Return a copy that has these names, as if it had been fitted to named data.

        Whatever is not given stays as it is.

        Args:
            features: One name per column of A. New data frames are then matched by these names.
            responses: One name per response, or a single name for all tasks or classes. Under the
                Cox loss, the names of the time, the event and any strata.
            classes: The labels of the classes. Give two, for the lower and the higher value of y,
                or else one per column of coef.
            tasks: One label per task.
            task_column: The name of the column that says which task a sample belongs to.
            offset_column: The name of the column that held the offset.
        """
        n, k = self.coef_shape[0], math.prod(self.coef_shape[1:])
        changes: dict[str, Any] = {}
        if features is not None:
            changes["features"] = tuple(
                renamed(own, features, n) for own in self.features or (None,)
            )
        if responses is not None:
            counts = {1, k} if self.baseline is None else {self.baseline.n_columns}
            changes["response_names"] = read_names(responses, "responses", counts)
        if classes is not None:
            if not self.loss.has_classes:
                raise ValueError(
                    f"classes is given, but the loss {self.loss} is for a numeric response"
                )
            changes["classes"] = read_classes(classes, class_counts(self.loss, k))
        if tasks is not None:
            changes["task_labels"] = read_names(tasks, "tasks", {k})
        if task_column is not None:
            changes["task_column"] = task_column
        if offset_column is not None:
            if not self.has_offset:
                raise ValueError("offset_column is given, but the fit had no offset")
            changes["offset_column"] = offset_column
        return replace(self, **changes)  # type: ignore[type-var]

    def columns(self, A: MatrixLike, used: Indices | None = None, task: int = 0) -> MatrixLike:
        """Read the model's features from new samples, as the predictions do.

        Columns are matched by name if both the fit and A have names. Genotypes are recoded to count
        the alleles of the fit, and missing calls get its means.

        Args:
            A: The new samples.
            used: The indices of the features to read (default all). Other columns are not read.
            task: The index of the task that the samples belong to (default 0).

        Returns:
            A matrix with one row per sample and one column per feature in used.
        """
        n, features = self.coef_shape[0], self.features or (None,)
        known = features[task % len(features)] or next(filter(None, features), None)
        name = f"A[{task}]" if task else "A"
        return read_columns(A, known, n, np.arange(n) if used is None else used, name)

    def _has_tasks(self, A: MatrixLike) -> bool:
        if not is_task_list(A):
            return False
        if self.has_class_columns:
            raise ValueError("A is a list of tasks, but the fit is one of classes; give one matrix")
        if self.coef_shape[1:] != (len(A),):
            raise ValueError(f"A is a list of {len(A)} tasks but coef has shape {self.coef_shape}")
        return True

    def decision(self, A: MatrixLike, offset: PerSample | None = None) -> Any:
        """Compute the linear predictors `A @ coef + intercept + offset` of new samples.

        They are log odds under the logistic loss, and risk scores under the Cox loss. The arguments
        and the shape of the result are as in `predict`.
        """
        need_offset(offset, self.has_offset)
        scores = self._linear(A)
        if offset is None:
            return scores
        if not isinstance(scores, list):
            return scores + self._offset(offset, A, scores, self.coef_shape[1:], "offset")
        offsets = _by_task(offset, len(A), "offset")
        return [
            own + self._offset(offsets[t], A[t], own, (), f"offset[{t}]")
            for t, own in enumerate(scores)
        ]

    def _offset(
        self, offset: Any, A: MatrixLike, scores: Array, outputs: tuple[int, ...], name: str
    ) -> Array:
        """The offset, shaped to add to scores whose last axes are the samples and `outputs`."""
        check_order({"A": row_labels(A), name: row_labels(offset)})
        is_single = len(np.shape(A)) == 1
        m = 1 if is_single else scores.shape[-1 - len(outputs)]
        values = read_offset(np.reshape(offset, (1, -1)) if is_single else offset, m, name)
        check_offset(values, math.prod(outputs), name)
        values = values.reshape(m, -1) if outputs else values
        return values[0] if is_single else values

    def predict(self, A: MatrixLike, offset: PerSample | None = None) -> Any:
        """Predict the response of new samples.

        Args:
            A: The new samples, one per row; for tasks, a list with one matrix per task. If both A
                and the fit have names, columns are matched by name, and those with a coefficient of
                0 may be absent.
            offset: Their offsets, as in `slep.fit`. Give it if the fit had an offset.

        Returns:
            The expected value or count of each sample, its most probable class, or under the Cox
            loss its risk score. With several responses there is one column per response, and for
            tasks there is a list of arrays.
        """
        scores = self.decision(A, offset)
        if isinstance(scores, list):
            return [self.loss.decode(own, self.classes) for own in scores]
        return self.loss.decode(scores, self.classes)

    def predict_proba(self, A: MatrixLike, offset: PerSample | None = None) -> Any:
        """Predict the probability of each class for new samples.

        The arguments are as in `predict`. The last axis of the result follows `classes`.
        """
        self.loss.probabilities(np.zeros(1), self.classes)  # check the loss before reading A
        scores = self.decision(A, offset)
        if isinstance(scores, list):
            return [self.loss.probabilities(own, self.classes) for own in scores]
        return self.loss.probabilities(scores, self.classes)

    @property
    def event_times(self) -> Array:
        """Under the Cox loss, the distinct event times of the training data, in ascending order."""
        return np.unique(self._baseline().times)

    def _baseline(self) -> Baseline:
        if self.baseline is None:
            raise ValueError(
                f"the loss {type(self.loss).__name__} is not for survival times; fit with "
                'loss="cox"'
            )
        return self.baseline

    def survival(
        self,
        A: MatrixLike,
        times: ArrayLike | None = None,
        strata: PerSample | None = None,
        offset: PerSample | None = None,
    ) -> Any:
        """Under the Cox loss, predict the probability of having no event up to each time.

        Args:
            A, offset: As in `predict`.
            times: The times of interest (default `event_times`). A curve stays level after the last
                event time.
            strata: One label for all samples, or one per sample. Give it if y had strata.

        Returns:
            An array with one row per sample and one column per time; for tasks, a list of them.
        """
        baseline, scores = self._baseline(), self.decision(A, offset)
        times = self.event_times if times is None else vector(times, "times")
        if isinstance(scores, list):
            labels = _by_task(strata, len(A), "strata")
            return [baseline.survival(own, times, labels[t], t) for t, own in enumerate(scores)]
        if len(self.coef_shape) > 1:
            raise ValueError(f"the fit has {self.coef_shape[1]} tasks, so A must be a list of them")
        if len(np.shape(A)) == 1:
            return baseline.survival(np.asarray(scores)[..., None], times, strata, 0)[..., 0, :]
        check_order({"A": row_labels(A), "strata": row_labels(strata)})
        return baseline.survival(scores, times, strata, 0)


def _by_task(values: Any, count: int, name: str) -> Any:
    """A single value stands for all tasks."""
    return (
        [values] * count
        if values is None or np.isscalar(values)
        else task_list(values, count, name)
    )
