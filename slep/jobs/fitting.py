"""The problem that a FittingJob describes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

import numpy as np

from slep import penalties
from slep._core.labels import as_labels, is_pandas
from slep._core.limits import lambda_count
from slep._core.missing import missing_in
from slep._core.types import MatrixLike
from slep.files.data import as_list
from slep.files.messages import listed
from slep.jobs import gaps, groups, inputs, responses
from slep.jobs.choices import PENALTIES, Groups
from slep.jobs.monitor import Monitor
from slep.jobs.requests.fitting import FittingJob, ResamplingJob
from slep.jobs.rewording import Rewording
from slep.jobs.sources import name_of, places_of
from slep.jobs.wording import phrase
from slep.losses import BY_NAME, Loss
from slep.penalties.index_sets import IndexSets
from slep.selection.standardizing import suits_standardizing
from slep.selection.workers import Watcher

_PASSED_ON = (
    *("intercept", "tol", "relative", "n_lambdas", "min_ratio", "ridge", "nonnegative"),
    "on_missing",
)


class Fitting:
    """Reads the data, and makes the loss and the penalty.

    Attributes:
        job: With the loss and `standardize` as they were chosen.
        keywords: The arguments of slep.path.
        groups: Those of the penalty, on the columns of the data, or None.
        naming: The arguments of `with_names`, for the results.
    """

    def __init__(self, job: FittingJob, monitor: Monitor, subjects: str | None = None) -> None:
        within_limit(lambda_count, job.n_lambdas, "n_lambdas")
        self.job, loss = job, _named_loss(job)
        data, table = inputs.read(
            job,
            job.data,
            monitor,
            labels=loss is None or loss.has_classes,
            weights=job.weights,
            extra=[subjects, groups.variable_of(job)],
            on_missing=job.on_missing,
            categorical=job.categorical,
        )
        self.data, self.facts = data, inputs.describe(data, replace(job, tasks=None))
        wanted = as_list(job.unpenalized)
        free = places_of(wanted, data.feature_names, table) if wanted else []
        sets, free, left_out = groups.gene_sets(job, data, free)
        self.facts |= left_out
        self.naming: dict[str, Any] = {"features": data.feature_names}
        self.groups: IndexSets | None = None
        loss = self._read_response(loss)
        penalty, standardize = self._penalty(sets, free), job.standardize
        if standardize is None:
            standardize = suits_standardizing(data.A, penalty)
        self.job = replace(job, loss=loss.name, standardize=standardize)
        model = f"{loss.name} loss, {job.penalty} penalty"
        self.facts["model"] = f"{model}, standardized features" if standardize else model
        if free:
            self.facts["unpenalized"] = listed(data.feature_names[j] for j in free)
        self.keywords: dict[str, Any] = {name: getattr(job, name) for name in _PASSED_ON} | {
            "A": self.by_task(data.A),
            "y": self.by_task(data.y),
            "penalty": penalty,
            "loss": loss,
            "lambdas": job.lambdas or None,
            "standardize": standardize,
            "unpenalized": free or None,
        }
        if data.weights is not None:
            self.keywords["sample_weight"] = self.by_task(data.weights)

    def _read_response(self, loss: Loss | None) -> Loss:
        """Settle the samples in use, the loss, the classes and the tasks."""
        job, data, self._rows = self.job, self.data, None
        has_cells, names = isinstance(data.A, list), data.response_names
        if job.tasks:
            self._rows, labels = inputs.task_rows(data, job.tasks, job.on_missing != "error")
            self.naming |= {"tasks": labels, "task_column": job.tasks}
            self.facts["tasks"] = listed(labels)
        elif has_cells:
            self.naming["tasks"] = names if len(names) == len(data.A) else range(1, len(data.A) + 1)
        if job.on_missing != "error":
            absent = missing_in(inputs.per_sample(data, job.tasks)) if job.tasks else None
            with self.in_own_words():
                self.facts |= gaps.survey(data, job.on_missing, absent)
        loss = loss or responses.loss_for(data)
        if loss.has_classes:
            many = not job.tasks and responses.has_many_classes(data, loss)
            self.naming["classes"] = responses.to_signs(data, many) or None
            self.facts |= responses.class_facts(self.naming["classes"], many)
        k = len(data.A) if has_cells else np.size(data.y[:1])
        self.naming["responses"] = names if len(names) in (1, k) else None
        if job.tasks:
            data.response_names = labels
        return loss

    def by_task(self, values: MatrixLike) -> MatrixLike:
        if self._rows is None:
            return values
        return [(values.iloc if is_pandas(values) else values)[rows] for rows in self._rows]

    def _penalty(self, sets: IndexSets | None, free: list[int]) -> penalties.Penalty:
        job, data = self.job, self.data
        choice = PENALTIES[job.penalty]
        own = {name: job.parameters.get(name, value) for name, value in choice.defaults.items()}
        if choice.groups is not Groups.UNUSED:
            names, weights = as_labels(data.feature_names), None
            if sets is None:
                needed = np.full(len(names), not own.get("l1_ratio"))
                needed[free] = False
                sets, weights = groups.read_groups(job, data, needed)
            several = self._rows or isinstance(data.y, list) or data.y.ndim > 1
            if sets is not None:
                self.groups = groups.by_position(sets, names, free)
                self.facts["groups"] = f"{len(sets):,}"
                if choice.groups is not Groups.NEEDED:
                    groups.check_disjoint(self.groups, names, job.penalty)
            elif choice.groups is Groups.NEEDED or not several:
                raise ValueError(phrase(f"$penalty {job.penalty} needs $groups"))
            own |= {"groups": self.groups, "weights": weights}  # type: ignore[dict-item]
        with self.in_own_words():
            return getattr(penalties, choice.class_name)(**own)

    @contextmanager
    def in_own_words(self) -> Iterator[None]:
        """For a call of the library."""
        has_tasks = "tasks" in self.naming
        outputs = self.naming["tasks"] if has_tasks else self.data.response_names
        labels = () if self.groups is None else self.groups.labels or ()
        with Rewording(
            name_of(self.job.data), list(map(str, outputs)), has_tasks, labels
        ).applied():
            yield

    def title(self, task: str) -> str:
        return f"{task} on {name_of(self.job.data)}"


def _named_loss(job: FittingJob) -> Loss | None:
    if job.loss is None:
        return None
    kind = BY_NAME[job.loss]
    own = {entry.name for entry in fields(kind)} & job.parameters.keys()
    return kind(**{name: job.parameters[name] for name in own})


def within_limit(limited: Callable[[object, str], int], number: int, name: str) -> int:
    """Apply one of the library's limits under the name of a setting."""
    try:
        return limited(number, f"${name}")
    except ValueError as error:
        raise ValueError(phrase(str(error))) from None


def resampling(fitting: Fitting, job: ResamplingJob, monitor: Monitor) -> dict[str, Any]:
    """The arguments that cross_validate and stability_selection share."""
    subjects = (
        fitting.by_task(inputs.per_sample(fitting.data, job.subjects)) if job.subjects else None
    )
    return fitting.keywords | {
        "groups": subjects,
        "class_weight": "balanced" if job.balanced else None,
        "random_state": job.seed,
        "n_jobs": job.jobs,
        "progress": Watcher(monitor.report, monitor.cancel),
    }
