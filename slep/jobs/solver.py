"""The work of a SolverJob: call the solver, and tell what it returned."""

from functools import partial
from typing import Any

import numpy as np

from slep._core.display import counted
from slep._core.types import Array
from slep.files import Data
from slep.files.messages import listed
from slep.jobs import saving, tables
from slep.jobs.call import Call
from slep.jobs.monitor import Monitor
from slep.jobs.requests.solver import SolverJob
from slep.jobs.result import Column, Columns, Drawing, Facts, Result
from slep.jobs.settings import Kind
from slep.jobs.solver_model import model_of
from slep.jobs.sources import name_of
from slep.jobs.tables import drawing
from slep.jobs.wording import shown
from slep.toolbox.engine.options import sll_opts

_COEFFICIENTS = ("x", "X", "W", "Theta")
_INTERCEPTS = ("c", "C", "b")
_OBJECTIVES = ("funVal", "fval_vec", "pobj")


def work(job: SolverJob, monitor: Monitor) -> Result:
    call = Call(job, monitor)
    texts = (value for value in call.opts.values() if isinstance(value, str))
    saving.protect(texts, job.files(Kind.OUTPUT))  # an option may name a file
    return result_of(call, call.run())


def result_of(call: Call, outputs: dict[str, Any]) -> Result:
    fields = outputs["res"] if list(outputs) == ["res"] else outputs
    x, c = _any_of(fields, _COEFFICIENTS), _any_of(fields, _INTERCEPTS)
    data = call.data
    if data is None or len(data.feature_names) != len(x):  # data from files, or matrices as samples
        data = Data(None, None, range(1, len(x) + 1), [])
    names, objective = tables.names_of(data), _any_of(fields, _OBJECTIVES)
    figures = {}
    if "X" in fields:
        z = np.ravel(call.given["z"])
        figures["The coefficients along the path."] = drawing("path", x, z, names=names)
        headers, x, c = _path_headers(data, x, z), x.reshape(len(x), -1), None if c is None else c.T
    elif "Theta" in fields:
        headers = [f"with {name}" for name in names]
    else:
        headers = tables.column_names(data, x.shape[1])
    chosen = _edges(names, x) if "Theta" in fields else tables.largest_first(names, x, headers)
    facts = call.facts | {name: _level(call, name) for name in call.levels}
    facts["edges" if "Theta" in fields else "features"] = f"{len(chosen['feature']):,} in use"
    if c is not None:
        facts["intercept"] = listed(map(shown, c.ravel()), 5)
        c = np.broadcast_to(c.ravel(), len(headers))  # a matrix W has one for all its columns
    if call.traits.recipe and sll_opts(call.opts).nFlag:
        facts["scale"] = "the coefficients refer to A as nFlag normalises it"
    return Result(
        call.job,
        outputs,
        f"{call.name} on {'files' if call.job.data is None else name_of(call.job.data)}",
        facts | _ending(call, fields, objective),
        chosen,
        table=partial(tables.coefficient_columns, names, x, headers, c),
        variables=lambda: outputs | tables.name_variables(data),
        figures=figures | _figures(x, names, objective),
        settings={f"opts.{name}": value for name, value in call.opts.items()},
        model=model_of(call, x, c) if "x" in fields else None,
    )


def _any_of(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if name in fields), None)


def _level(call: Call, name: str) -> str:
    text = listed(map(shown, np.ravel(call.given[name]).astype(float)), 6)
    recipe = call.traits.recipe
    if recipe and recipe.is_constrained:
        return f"{text} (the radius)"
    reads_ratio = name == "lambda1" or (name == "z" and recipe and "rFlag" in recipe.fields)
    return f"{text} of lambda_max" if reads_ratio and sll_opts(call.opts).rFlag else text


def _path_headers(data: Data, X: Array, z: Array) -> list[str]:
    tasks = tables.column_names(data, X[0].size // len(z))
    return [f"{task} at z{i} = {level:.6g}" for task in tasks for i, level in enumerate(z, 1)]


def _edges(names: Column, Theta: Array) -> Columns:
    i, j = np.nonzero(np.triu(Theta, 1))
    partial_correlation = -Theta[i, j] / np.sqrt(Theta[i, i]) / np.sqrt(Theta[j, j])
    columns = {"feature": names[i], "with": names[j], "Theta": Theta[i, j]}
    columns["partial correlation"] = partial_correlation
    order = np.argsort(-np.abs(partial_correlation), kind="stable")
    return {name: column[order] for name, column in columns.items()}


def _figures(x: Array, names: Column, objective: Array | None) -> dict[str, Drawing]:
    figures = {"The coefficients. Only an exact 0 is white.": drawing("sparsity", x, names=names)}
    if objective is not None and objective.size > 1:
        figures["The objective after each iteration."] = drawing("convergence", objective)
    return figures


def _ending(call: Call, fields: dict[str, Any], objective: Array | None) -> Facts:
    if objective is None or not objective.size:
        return {}
    facts: Facts = {"objective": objective.flat[-1]}
    done = objective.size
    if "fval_vec" in fields:
        is_cut = done >= np.ravel(call.opts.get("max_itr", 100))[0]
        facts["converged"] = _verdict(done, is_cut, "max_itr", "by its own rule")
    elif "funVal" in fields and (opts := sll_opts(call.opts)).tFlag == 5:
        facts["converged"] = f"not tested in {counted(done, 'iteration')}, as tFlag is 5"
    elif "funVal" in fields:
        rule = f"by tFlag = {opts.tFlag} and tol = {opts.tol:g}"
        facts["converged"] = _verdict(done, done + 1 > opts.maxIter, "maxIter", rule)
    return facts


def _verdict(done: int, is_cut: bool, limit: str, rule: str) -> str:
    steps = counted(done, "iteration")
    return f"NO: stopped by {limit} after {steps}" if is_cut else f"yes, in {steps}, {rule}"
