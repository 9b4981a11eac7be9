"""What a Fit and a Path share: their names, and the way from scores to predictions."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.display import Displayed
from slep._core.features import TaskFeatures, names_in, read_columns
from slep._core.labels import as_labels
from slep._core.samples import is_task_list
from slep._core.types import Indices, LabelArray, MatrixLike
from slep.losses import Loss
from slep.losses.classes import is_one_against_rest
from slep.losses.stored import loss_of_stored_fit
from slep.penalties.index_sets import IndexSets
from slep.solve.naming import Names, read_classes, read_names, renamed

INTERCEPT = "(intercept)"

Self = TypeVar("Self", bound="LinearModel")
# The name and the value of each term that a model has beside its features.
Terms = list[tuple[Hashable, Any]]


class LinearModel(Displayed):
    """The attributes are described at Fit."""

    coef_shape: tuple[int, ...]
    intercept: Any
    classes: LabelArray | None
    features: TaskFeatures
    loss: Loss
    groups: IndexSets | None
    response_names: Names
    task_labels: Names
    task_column: Hashable
    chosen_groups: NDArray[np.bool_] | None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of the first release has no loss."""
        vars(self).update({"loss": loss_of_stored_fit(state.get("classes"))} | state)

    @property
    def support(self) -> Indices:
        raise NotImplementedError

    def decision(self, A: MatrixLike) -> Any:
        raise NotImplementedError

    @property
    def feature_names(self) -> LabelArray | None:
        """One per coefficient: a frame's column, "column=level" or a marker. Or None."""
        return names_in(self.features)

    @property
    def coding(self) -> Coding | None:
        """How a table's columns became features, if it had words or gaps were allowed."""
        first = next(filter(None, self.features), None)
        return first if isinstance(first, Coding) else None

    @property
    def output_labels(self) -> list[Hashable]:
        """What each column of a matrix coef is for: a class, a task or a response, or its place."""
        k = math.prod(self.coef_shape[1:])
        classes = self.classes if is_one_against_rest(self.classes) else None
        known = (classes, self.task_labels, self.response_names, range(k))
        return as_labels(next(own for own in known if own is not None and len(own) == k))

    def labels_of(self, features: Indices) -> list[Hashable]:
        """The names of these features, or else their places."""
        names = self.feature_names
        return as_labels(features if names is None else names[features])

    def column_labels_of(self, features: Indices) -> list[Hashable]:
        """As `labels_of`, but the levels of a categorical all have its name."""
        coding = self.coding
        if coding is None or not coding.goes_by_column:
            return self.labels_of(features)
        return as_labels(coding.columns[coding.column_of[features]])

    @property
    def selected_columns(self) -> list[Hashable]:
        """The names, or else the places, of the columns in use. A categorical is one column."""
        used, coding = self.support, self.coding
        if coding is not None:
            used = used[np.unique(coding.column_of[used], return_index=True)[1]]
        return self.column_labels_of(used)

    @property
    def selected_groups(self) -> list[Hashable]:
        """The labels, or else the places, of the penalty's groups that have a feature in use."""
        return list(self.groups_among(self.support))

    def groups_among(self, features: Indices) -> dict[Hashable, Indices]:
        """Each group that has some of these features, with those that it has.

        Where a fit chooses among groups that overlap, only the chosen ones count.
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
        return [(INTERCEPT, self.intercept)]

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
    ) -> Self:
        """A copy that has these names, as if it had been fitted to named data.

        Args:
            features: One per column of A. Frames are then matched by these.
            responses: One per response, or a single one for all tasks or classes.
            classes: Two, for the lesser and the greater value of y. Or three or more, one per
                column of a y that sets each class against the rest.
            tasks: One label per task.
            task_column: The name of the column that says which task a sample belongs to.
        """
        n, k = self.coef_shape[0], math.prod(self.coef_shape[1:])
        changes: dict[str, Any] = {}
        if features is not None:
            changes["features"] = tuple(
                renamed(own, features, n) for own in self.features or (None,)
            )
        if responses is not None:
            changes["response_names"] = read_names(responses, "responses", {1, k})
        if classes is not None:
            if not self.loss.has_classes:
                raise ValueError(f"classes is given, but the loss {self.loss} is for a quantity")
            changes["classes"] = read_classes(classes, k)
        if tasks is not None:
            changes["task_labels"] = read_names(tasks, "tasks", {k})
        if task_column is not None:
            changes["task_column"] = task_column
        return replace(self, **changes)  # type: ignore[type-var]

    def columns(self, A: MatrixLike, used: Indices | None = None, task: int = 0) -> MatrixLike:
        """The features `used`, by default all, from new samples, in the order of coef.

        They are found by name if the fit and A both have names. Genotypes then count the fit's
        alleles, and its means stand for missing calls. Other columns of A are not read.
        """
        n, features = self.coef_shape[0], self.features or (None,)
        known = features[task % len(features)] or next(filter(None, features), None)
        name = f"A[{task}]" if task else "A"
        return read_columns(A, known, n, np.arange(n) if used is None else used, name)

    def _has_tasks(self, A: MatrixLike) -> bool:
        if not is_task_list(A):
            return False
        if is_one_against_rest(self.classes):
            raise ValueError("A is a list of tasks, but the fit is one of classes; give one matrix")
        if self.coef_shape[1:] != (len(A),):
            raise ValueError(f"A is a list of {len(A)} tasks but coef has shape {self.coef_shape}")
        return True

    def predict(self, A: MatrixLike) -> Any:
        """The predicted responses, or under the logistic loss the likeliest labels."""
        scores = self.decision(A)
        if isinstance(scores, list):
            return [self.loss.decode(own, self.classes) for own in scores]
        return self.loss.decode(scores, self.classes)

    def predict_proba(self, A: MatrixLike) -> Any:
        """As predict, with a last axis that has the probability of each of `classes`."""
        self.loss.probabilities(np.zeros(1), self.classes)  # its refusal comes before those of A
        scores = self.decision(A)
        if isinstance(scores, list):
            return [self.loss.probabilities(own, self.classes) for own in scores]
        return self.loss.probabilities(scores, self.classes)
