"""Tell what a SLEP solver returned."""

from functools import partial
from typing import Any

import numpy as np

from slep._types import Array
from slep.cli import results
from slep.cli.call import Call
from slep.cli.results import Columns, Drawing, Result, drawing
from slep.cli.terminal import count, shown
from slep.files import Data
from slep.files.table import listed
from slep.toolbox.options import sll_opts

_COEFFICIENTS = ("x", "X", "W", "Theta")
_INTERCEPTS = ("c", "C", "b")
_OBJECTIVES = ("funVal", "fval_vec", "pobj")


def result_of(call: Call, outputs: dict[str, Any]) -> Result:
    fields = outputs["res"] if list(outputs) == ["res"] else outputs
    x, c, objective = (
        _any_of(fields, names) for names in (_COEFFICIENTS, _INTERCEPTS, _OBJECTIVES)
    )
    data = call.data
    if data is None or len(data.feature_names) != len(x):  # data from files, or matrices as samples
        data = Data(None, None, range(1, len(x) + 1), [])
    names, figures = results.names_of(data), dict[str, Drawing]()
    facts = call.facts | {name: _level(call, name) for name in call.levels}
    if "Theta" in fields:
        headers, chosen = [f"with {name}" for name in names], _edges(names, x)
        facts["edges"] = f"{len(chosen['Theta']):,} of {len(x) * (len(x) - 1) // 2:,}"
    elif "X" in fields:
        z = np.ravel(call.given["z"])
        figures["The coefficients along the path."] = drawing("path", x, z, names=names)
        headers, c = _path_headers(data, x, z), None if c is None else c.T
        x = x.reshape(len(x), -1)
    else:
        headers = results.column_names(data, x.shape[1])
    if "Theta" not in fields:
        chosen = results.largest_first(names, x, headers)
        facts["features"] = f"{np.count_nonzero(x.any(axis=1)):,} of {len(x):,} in use"
    if c is not None and c.size != x.shape[1]:  # one intercept for a matrix W
        facts["intercept"], c = c.item(), None
    elif c is not None:
        facts["intercept"] = listed(map(shown, c.ravel()), 5)
    figures |= _figures(x, names, objective)
    return Result(
        f"{call.name} on {call.arguments.data or 'files'}",
        facts | _ending(call, fields, objective),
        chosen,
        table=partial(results.coefficient_columns, names, x, headers, c),
        variables=lambda: outputs | results.name_variables(data),
        figures=figures,
        settings={f"opts.{name}": value for name, value in call.opts.items()},
    )


def _any_of(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if name in fields), None)


def _level(call: Call, name: str) -> str:
    text = listed(map(shown, np.ravel(call.given[name]).astype(float)), 6)
    recipe = call.recipe
    if recipe and recipe.is_constrained:
        return f"{text} (the radius)"
    reads_ratio = name == "lambda1" or (name == "z" and recipe and "rFlag" in recipe.fields)
    return text + " of lambda_max" * bool(reads_ratio and sll_opts(call.opts).rFlag)


def _path_headers(data: Data, X: Array, z: Array) -> list[str]:
    tasks = results.column_names(data, X[0].size // len(z))
    return [f"{task} at z{i} = {level:.6g}" for task in tasks for i, level in enumerate(z, 1)]


def _edges(names: Any, Theta: Array) -> Columns:
    i, j = np.nonzero(np.triu(Theta, 1))
    partial_correlation = -Theta[i, j] / np.sqrt(Theta[i, i]) / np.sqrt(Theta[j, j])
    columns = {"feature": names[i], "with": names[j], "Theta": Theta[i, j]}
    columns["partial correlation"] = partial_correlation
    order = np.argsort(-np.abs(partial_correlation), kind="stable")
    return {name: column[order] for name, column in columns.items()}


def _figures(x: Array, names: Any, objective: Any) -> dict[str, Drawing]:
    figures = {"The coefficients. Only an exact 0 is white.": drawing("sparsity", x, names=names)}
    if objective is not None and objective.size > 1:
        figures["The objective after each iteration."] = drawing("convergence", objective)
    return dict(figures)


def _ending(call: Call, fields: dict[str, Any], objective: Any) -> dict[str, Any]:
    if objective is None or not objective.size:
        return {}
    facts, done = {"objective": objective.flat[-1]}, count(objective.size, "iteration")
    if "pobj" in fields:
        return facts
    if "funVal" not in fields:
        is_cut = objective.size >= np.ravel(call.opts.get("max_itr", 100))[0]
        return facts | {"converged": _verdict(is_cut, done, "max_itr", "opt.epsilon")}
    opts = sll_opts(call.opts)
    rule = f"tFlag = {opts.tFlag}, tol = {opts.tol:g}"
    if opts.tFlag == 5:
        return facts | {"converged": f"not tested under tFlag = 5; {done}"}
    return facts | {
        "converged": _verdict(objective.size >= int(min(opts.maxIter, 1e18)), done, "maxIter", rule)
    }


def _verdict(is_cut: bool, done: str, limit: str, rule: str) -> str:
    return f"NO: stopped by {limit} after {done}" if is_cut else f"yes, in {done} ({rule})"
