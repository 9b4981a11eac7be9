"""From a job to the MATLAB statements that give the same numbers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from slep._core.coding import is_frame
from slep._core.warnings import holding
from slep.bridge.script_values import Workspace, literal
from slep.jobs import (
    BolassoJob,
    CrossValidationJob,
    FitJob,
    Job,
    PathJob,
    Section,
    SolverJob,
    SolverPathJob,
    SolverStabilityJob,
    SolverValidationJob,
)
from slep.jobs.call import Call
from slep.jobs.fitting import Fitting
from slep.jobs.inputs import per_sample
from slep.jobs.monitor import Monitor
from slep.jobs.requests.solver import ToolboxJob
from slep.jobs.routines import Routine
from slep.jobs.wording import phrase

# The settings that slep_path and slep_cv take as they are.
_NAMES = {
    **{"loss": "Loss", "delta": "Delta", "l1_ratio": "L1Ratio", "fusion": "Fusion"},
    **{"gamma": "Gamma", "relax": "Relax", "nonnegative": "Nonnegative", "tol": "RelTol"},
    **{"intercept": "Intercept", "on_missing": "Missing", "n_lambdas": "NumLambda"},
    **{"min_ratio": "LambdaRatio", "choose": "Criterion", "scoring": "Scoring"},
}
# Those that `_fit` translates, or that are in the arrays.
_HANDLED = {
    *("penalty", "groups", "unpenalized", "standardize", "ties", "ridge", "ratio", "lam"),
    *("lambdas", "relative", "folds", "leave_one_out", "subjects", "seed", "jobs", "rule"),
}
_IN_ARRAYS = (Section.MAIN, Section.DATA, Section.TABLES, Section.OUTPUTS)


class NoCall(ValueError):
    """MATLAB cannot repeat the job."""


class Script(NamedTuple):
    """Any `variables` must be saved as a .mat file, which the script loads first."""

    lines: list[str]
    variables: dict[str, object]

    def text(self, file: str) -> str:
        loading = [f"made = load({literal(file)});"] if self.variables else []
        return "\n".join([*loading, *self.lines])


def matlab_script(job: Job, is_kept: bool = True) -> Script:
    """The arrays come from the job's own .mat file where they can.

    Args:
        is_kept: Whether the job's own file will still be there when the script runs.

    Raises:
        NoCall: With the reason, if MATLAB has no such call.
    """
    if not isinstance(job, ToolboxJob | FitJob | PathJob | CrossValidationJob):
        raise NoCall("MATLAB has no function for this task")
    arrays = Workspace(job.data if is_kept else None)
    with holding([]):  # the run has shown these warnings already
        lines = list(_toolbox(job, arrays) if isinstance(job, ToolboxJob) else _fit(job, arrays))
    return Script([*arrays.loading(), *lines], arrays.saved)


def _toolbox(job: ToolboxJob, arrays: Workspace) -> Iterator[str]:
    call = Call(job, Monitor()) if isinstance(job, SolverJob) else Routine(job, Monitor())
    if isinstance(job, SolverStabilityJob | BolassoJob):
        call.opts["threshold"] = job.threshold
    if isinstance(job, SolverStabilityJob | BolassoJob | SolverValidationJob):
        call.opts["random_state"] = job.seed
    yield "opts = struct();"
    for name, value in call.opts.items():
        yield f"opts.{name} = {arrays.written(name, value)};"
    if not isinstance(call, Routine):
        names = call.solver.inputs
        given = ["opts" if n[:3] == "opt" else arrays.written(n, call.given[n]) for n in names]
        yield f"[{', '.join(call.solver.outputs)}] = {job.solver}({', '.join(given)});"
        return
    A, y = (arrays.written(name, call.given[name]) for name in "Ay")
    yield f"z = {arrays.written('z', call.z)};"
    start, end = f"{A}, {y}, z", f"opts, '{job.solver}'"
    if isinstance(job, SolverPathJob):
        yield f"[X, funValLambda, C] = pathwise({start}, {end});"
    elif isinstance(job, SolverValidationJob):
        head = "leave1OutCV(" if job.leave_one_out else f"kFoldCV({job.folds}, "
        score = "accuracy" if call.recipe.logistic else "rmse"
        yield f"{score} = {head}{start}, {arrays.written('second', call.second)}, {end})"
    elif isinstance(job, SolverStabilityJob):
        yield f"[~, max_score, info] = stabilitySelection({job.runs}, {start}, {end});"
    elif isinstance(job, BolassoJob):
        yield f"x = bolasso({start}, {end}, {job.runs});"


def _fit(job: FitJob | PathJob | CrossValidationJob, arrays: Workspace) -> Iterator[str]:
    fitting = Fitting(job, Monitor(), getattr(job, "subjects", None))
    A, y, loss = (fitting.keywords[name] for name in ("A", "y", "loss"))
    if isinstance(A, list) or is_frame(A) or y.dtype == object or job.penalty == "progression":
        raise NoCall("the data has tasks or categoricals, which MATLAB would code differently")
    pairs = _plain_pairs(fitting.job) | _penalty_pairs(fitting) | _lambda_pairs(job, fitting)
    if loss.is_survival:
        pairs |= {"Ties": loss.ties, "Strata": y[:, 2] if y.shape[1] > 2 else None}
        y = y[:, :2]
    pairs |= {"Weights": fitting.data.weights, "Offset": fitting.keywords.get("offset")}
    function, index = "slep_path", "fit.IndexBest" if "Criterion" in pairs else "1"
    if isinstance(job, CrossValidationJob):
        function, index = "slep_cv", "fit.IndexBest" if job.rule == "best" else "fit.Index1SE"
        pairs |= _fold_pairs(job, fitting)
    given = [f"{arrays.written('A', A)}, {arrays.written('y', y)}"]
    given += [f"'{key}', {arrays.written(key, v)}" for key, v in pairs.items() if v is not None]
    yield f"fit = {function}(" + ", ...\n    ".join(given) + ");"
    has_columns = loss.has_classes if loss.joins_columns else y.ndim > 1
    yield f"x = fit.B(:, {':, ' if has_columns else ''}{index});"


def _plain_pairs(job: Job) -> dict[str, Any]:
    values, pairs = job.values(), {}
    for setting in job.settings():
        name, value = setting.name, values.get(setting.name, setting.default)
        if value == setting.default or name in _HANDLED:
            continue
        if name in _NAMES:
            pairs[_NAMES[name]] = value
        elif setting.section not in _IN_ARRAYS:
            raise NoCall(phrase(f"MATLAB has no option that acts as ${name} does"))
    return pairs


def _penalty_pairs(fitting: Fitting) -> dict[str, Any]:
    job, groups, free = fitting.job, fitting.groups, fitting.keywords["unpenalized"]
    return {
        "Penalty": "lasso" if job.penalty == "l1" else job.penalty,
        "Groups": None if groups is None else [members + 1 for members in groups],
        "PenaltyWeights": fitting.group_weights,
        "Unpenalized": free and np.add(free, 1),
        "Standardize": job.standardize,
    }


def _lambda_pairs(job: FitJob | PathJob | CrossValidationJob, fitting: Fitting) -> dict[str, Any]:
    """MATLAB's lambda and ridge refer to the mean loss, where Python's may refer to the sum."""
    lambdas, relative, count = job.grid["lambdas"], job.grid["relative"], 1.0
    if not fitting.keywords["loss"].is_mean and (job.ridge or (lambdas and not relative)):
        if isinstance(job, CrossValidationJob) or job.on_missing != "error":
            raise NoCall("MATLAB scales a fixed lambda or ridge by the samples of each fit")
        weights = fitting.data.weights
        count = len(fitting.data.y) if weights is None else weights.sum()
    unused = dict.fromkeys(("NumLambda", "LambdaRatio") if lambdas else ())
    return unused | {
        "Lambda": np.divide(lambdas, 1 if relative else count) if lambdas else None,  # type: ignore[call-overload]
        "Relative": True if lambdas and relative else None,
        "Ridge": job.ridge / count or None,
    }


def _fold_pairs(job: CrossValidationJob, fitting: Fitting) -> dict[str, Any]:
    subjects = per_sample(fitting.data, job.subjects) if job.subjects else None
    if not job.leave_one_out:
        return {"CV": job.folds, "Seed": job.seed, "Subjects": subjects}
    return {"CV": np.arange(1, len(fitting.data.y) + 1) if subjects is None else subjects}
