"""The work of the jobs that hand a solver to one of SLEP's routines, such as kFoldCV."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from slep._core.display import counted
from slep._core.types import Array
from slep._core.warnings import warn_caller
from slep.jobs import stability as stable
from slep.jobs import tables
from slep.jobs.call import Call
from slep.jobs.monitor import Monitor
from slep.jobs.requests.solver import (
    BolassoJob,
    SolverPathJob,
    SolverResamplingJob,
    SolverStabilityJob,
    SolverValidationJob,
    ToolboxJob,
)
from slep.jobs.result import Drawing, Facts, Result, Steps
from slep.jobs.solver import result_of
from slep.jobs.sources import name_of
from slep.jobs.wording import phrase, shown
from slep.selection.workers import Watcher
from slep.toolbox.engine.options import UnknownOption
from slep.toolbox.selection.stability import bolasso, stabilitySelection
from slep.toolbox.selection.validation import kFoldCV, leave1OutCV, pathwise

Found = TypeVar("Found")


class Routine(Call):
    """A call of a routine. `z` has one value per fit, or one row if there are two weights."""

    def __init__(self, job: ToolboxJob, monitor: Monitor) -> None:
        super().__init__(job, monitor)
        assert self.traits.recipe is not None
        self.recipe, self.z = self.traits.recipe, np.ravel(self.given["z"]).astype(float)
        self.second = np.array(job.second if isinstance(job, SolverValidationJob) else (), float)
        if self.recipe.takes_pair and not self.second.size:
            if len(self.z) % 2:
                raise ValueError(phrase("{} needs pairs of weights in $z", job.solver))
            stored = np.asarray(self.given["z"], float)
            self.z = stored if stored.shape[1:] == (2,) else self.z.reshape(-1, 2)
        if self.z.ndim == 2 and isinstance(job, SolverValidationJob):  # it tries each with each
            self.z, self.second = np.unique(self.z[:, 0])[::-1], np.unique(self.z[:, 1])

    def __call__(self, routine: Callable[..., Found], *z: Array, **more: object) -> Found:
        """Call it with A, y, the weights, opts and the solver."""
        job = self.job
        if isinstance(job, SolverResamplingJob) and routine is not pathwise:
            watcher = Watcher(self._monitor.report, self._monitor.cancel)
            more |= {"random_state": job.seed, "n_jobs": job.jobs, "progress": watcher}
        self._monitor.report(job.solver)
        arguments = self.given["A"], self.given["y"], *z, self.opts, job.solver
        try:
            return routine(*arguments, **self.keywords | more)
        except UnknownOption as error:
            raise ValueError(error) from None

    def title(self, task: str) -> str:
        return f"{task} of {self.name} on {name_of(self.job.data or '')}"

    def along(self, z: Array, X: Array, C: Array, chosen: int) -> Result:
        """The fit that is chosen from a path."""
        assert self.data is not None
        self.given["z"], names = z[chosen], tables.names_of(self.data)
        x, levels = X[..., chosen].reshape(len(X), -1), z.reshape(len(z), -1)[:, 0]
        headers = tables.column_names(self.data, x.shape[1])
        intercepts = {"c": np.atleast_2d(C[chosen])} if self.recipe.logistic else {}
        fit = result_of(self, {"x": x, **intercepts})
        path = {"X": X, "z": z} | ({"C": C} if intercepts else {})
        curves = tables.drawing("path", X, levels, names=names)
        drawing = Drawing(curves.name, lambda ax: (curves(ax), ax.set_xlabel("z")))
        return replace(
            fit,
            variables=lambda: fit.variables() | path,
            figures={"The coefficients along the path.": drawing} | fit.figures,
            steps=Steps(
                "z", levels, chosen, lambda i: tables.largest_first(names, X[..., i], headers)
            ),
        )


def path(job: SolverPathJob, monitor: Monitor) -> Result:
    routine = Routine(job, monitor)
    found, z = routine(pathwise, routine.z), routine.z
    densest = int(_density(routine, z.reshape(len(z), -1)[:, 0]).argmax())
    result = routine.along(z, found.X, found.C, densest)
    facts = result.facts | {"path": f"{counted(len(z), 'fit')}, of which the densest is shown"}
    return replace(result, value=found, title=routine.title("Path"), facts=facts)


def _density(routine: Routine, z: Array) -> Array:
    return z if routine.recipe.is_constrained else -z


def validation(job: SolverValidationJob, monitor: Monitor) -> Result:
    routine = Routine(job, monitor)
    z, second, recipe = routine.z, routine.second, routine.recipe
    scores = routine(leave1OutCV if job.leave_one_out else partial(kFoldCV, job.folds), z, second)
    name, cost = ("accuracy", -scores) if recipe.logistic else ("rmse", scores)
    i, j = min(np.argwhere(cost == cost.min()).tolist(), key=lambda at: _density(routine, z[at[0]]))
    if len(set(z)) > 1 and i == _density(routine, z).argmax():
        warn_caller(
            phrase(
                "the densest fit scores best, so a better one may lie beyond the given values of $z"
            )
        )
    folds = "each sample alone" if job.leave_one_out else f"{job.folds} folds"
    facts: Facts = {f"held-out {name}": f"{scores[i, j]:.5g} at the best z, over {folds}"}
    levels = z
    if recipe.takes_pair:
        levels = np.column_stack([z, np.full(len(z), second[j])])
    elif second.size:
        routine.opts[recipe.second_field] = routine.keywords[recipe.second_field] = second[j]
        facts[f"best {recipe.second_field}"] = shown(float(second[j]))
    found = routine(pathwise, levels)
    result = routine.along(levels, found.X, found.C, i)
    curve = tables.drawing("scores", z, scores[:, j], name)
    return replace(
        result,
        value=scores,
        title=routine.title("Cross-validation"),
        facts=routine.facts | facts | result.facts,
        variables=lambda: result.variables() | {name: scores},
        figures={f"The {name} of the held-out predictions.": curve} | result.figures,
        held_out=(name, float(scores[i, j])),
    )


def stability(job: SolverStabilityJob, monitor: Monitor) -> Result:
    routine = Routine(job, monitor)
    found = routine(partial(stabilitySelection, job.runs), routine.z, threshold=job.threshold)
    assert routine.data is not None
    title = routine.title("Stability selection")
    result = stable.described(job, found.details, title, routine.data)
    return replace(result, facts=routine.facts | result.facts)


def bootstrap(job: BolassoJob, monitor: Monitor) -> Result:
    routine = Routine(job, monitor)
    found = routine(bolasso, routine.z, nRuns=job.runs, threshold=job.threshold)
    result = result_of(routine, {"x": found.x.reshape(len(found.x), -1)})
    runs = f"{job.runs:,} bootstrap samples, of which {job.threshold:.0%} select each feature"
    facts = result.facts | {"runs": runs}
    return replace(result, value=found, title=routine.title("Bolasso"), facts=facts)
