"""The problem that a FittingJob describes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

from slep._core.limits import lambda_count
from slep._core.types import MatrixLike
from slep.files.data import as_list
from slep.files.messages import listed
from slep.jobs import groups, inputs
from slep.jobs.monitor import Monitor
from slep.jobs.outcome import Outcome
from slep.jobs.requests.fitting import ResamplingJob
from slep.jobs.requests.model import FittingJob
from slep.jobs.rewording import Rewording
from slep.jobs.sources import name_of, places_of
from slep.jobs.structure import Structure
from slep.jobs.wording import phrase
from slep.losses import BY_NAME, Loss
from slep.penalties import Relaxed
from slep.penalties.index_sets import IndexSets
from slep.selection.standardizing import suits_standardizing
from slep.selection.workers import Watcher

_PASSED_ON = ("intercept", "tol", "ridge", "nonnegative", "on_missing")


class Fitting:
    """Reads the data, and makes the loss and the penalty.

    Attributes:
        job: With the loss and `standardize` as they were chosen.
        keywords: The arguments of slep.path.
        groups, group_weights: Those of the penalty, on the columns of the data, or None.
        naming: The arguments of `with_names`, for the results.
    """

    def __init__(self, job: FittingJob, monitor: Monitor, subjects: str | None = None) -> None:
        within_limit(lambda_count, job.grid.get("n_lambdas", 1), "n_lambdas")
        self.job, loss = job, _named_loss(job)
        data, table = inputs.read(
            job,
            job.data,
            monitor,
            labels=loss is None or loss.has_classes or loss.joins_columns,
            weights=job.weights,
            extra=[subjects, *map(groups.variable_of, (job.groups, job.mask, job.graph))],
            on_missing=job.on_missing,
            categorical=job.categorical,
            strata=job.strata,
            offset=job.offset or job.exposure,
        )
        self.data, self.facts = data, inputs.describe(data, replace(job, tasks=None))
        wanted = as_list(job.unpenalized)
        free = places_of(wanted, data.feature_names, table) if wanted else []
        structure = Structure(job, data, free)
        outcome = Outcome(job, data, table, loss)
        self.naming, self._rows = outcome.naming, outcome.rows
        self.groups: IndexSets | None = None
        with self.in_own_words():
            outcome.survey()
        loss = outcome.settle()
        self.facts |= outcome.facts
        make_penalty = structure.settle(outcome.outputs, outcome.has_class_columns)
        self.groups, free, standardize = structure.groups, structure.free, job.standardize
        self.facts, self.group_weights = self.facts | structure.facts, structure.weights
        with self.in_own_words():
            penalty = make_penalty()
            if job.relax:
                penalty = Relaxed(penalty, job.parameters.get("gamma", Relaxed.gamma))
        if standardize is None:
            standardize = suits_standardizing(data.A, penalty)
        self.job = replace(job, loss=loss.name, standardize=standardize)
        model = f"{loss.name} loss, {'relaxed ' if job.relax else ''}{job.penalty} penalty"
        self.facts["model"] = f"{model}, standardized features" if standardize else model
        if free:
            self.facts["unpenalized"] = listed(data.feature_names[j] for j in free)
        self.keywords: dict[str, Any] = {name: getattr(job, name) for name in _PASSED_ON} | {
            "A": self.by_task(data.A),
            "y": self.by_task(data.y),
            "penalty": penalty,
            "loss": loss,
            **job.grid,
            "standardize": standardize,
            "unpenalized": free or None,
        }
        if data.weights is not None:
            self.keywords["sample_weight"] = self.by_task(data.weights)
        if outcome.offset is not None:
            self.keywords["offset"] = self.by_task(outcome.offset)

    def by_task(self, values: MatrixLike) -> MatrixLike:
        if self._rows is None:
            return values
        return [inputs.rows_of(values, rows) for rows in self._rows]

    @contextmanager
    def in_own_words(self) -> Iterator[None]:
        """Within the block, the library's errors and warnings name the job's settings."""
        has_tasks = "tasks" in self.naming
        outputs = self.naming["tasks"] if has_tasks else self.data.response_names
        labels = () if self.groups is None else self.groups.labels or ()
        job = self.job
        more = [f" with ${name}" for name in ("mask", "graph") if getattr(job, name) is not None]
        penalty = f"$penalty {job.penalty}{''.join(more)}"
        words = Rewording(name_of(job.data), list(map(str, outputs)), has_tasks, labels, penalty)
        with words.applied():
            yield

    def title(self, task: str) -> str:
        return f"{task} on {name_of(self.job.data)}"


def _named_loss(job: FittingJob) -> Loss | None:
    if job.loss is None:
        return None
    kind = BY_NAME[job.loss]
    own = {entry.name for entry in fields(kind)} & job.parameters.keys()
    return kind(**{name: job.parameters[name] for name in own})


def within_limit(limited: Callable[[object, str], int], number: object, name: str) -> int:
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
