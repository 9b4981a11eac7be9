"""The work of a PathJob."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from slep._core.display import counted
from slep.jobs.fitting import Fitting
from slep.jobs.monitor import Monitor
from slep.jobs.paths import Description, about_levels, convergence
from slep.jobs.requests.fitting import PathJob
from slep.jobs.result import Columns, Facts, Result
from slep.jobs.tables import drawing, joined
from slep.selection import select_by_bic
from slep.solve import Fit, StationaryPath, path


def work(job: PathJob, monitor: Monitor) -> Result:
    fitting = Fitting(job, monitor)
    total = np.size(job.lambdas) or job.n_lambdas
    report = partial(monitor.report, "path", total=None if job.choose else total)  # it may go on
    report(0)
    arguments = fitting.keywords.copy()
    arguments.update(max_features=job.max_features, progress=report)
    if job.min_ratio is None:
        del arguments["min_ratio"]
    if job.max_features is not None and "categorical" in fitting.facts:
        with fitting.in_own_words():
            arguments |= _grid_for_columns(arguments, job.max_features)
    if job.choose:
        return _chosen(job.choose, fitting, arguments)
    with fitting.in_own_words():
        fits = path(**arguments)
    report(len(fits))  # the solver reports only now and then
    fits = fits.with_names(**fitting.naming)
    # Past its last stationary point, such a path has coefficients that grow without end.
    is_cut = isinstance(fits, StationaryPath) and 0 < fits.converged.sum() < len(fits)
    lambdas = np.where(fits.converged, fits.lambdas, np.inf) if is_cut else fits.lambdas
    last, about = fits[int(lambdas.argmin())], Description(fitting, fits)
    facts: Facts = {
        "lambda_max": fits.lambda_max,
        "least stationary lambda" if is_cut else "least lambda": about.at(last),
        f"{'loss' if job.relax else 'objective'} there": last.objective,
        **{f"{name} there": fact for name, fact in about.facts(last).items()},
        "converged": convergence(fits, last),
    }
    return Result(
        fitting.job,
        fits,
        fitting.title("Path"),
        about_levels(fitting.facts) | facts,
        chosen=_by_entry(about, last),
        table=partial(_table, about),
        variables=about.variables,
        figures=about.figure(fits),
        steps=about.steps(int(lambdas.argmin())),
    )


def _grid_for_columns(arguments: dict[str, Any], most: int) -> dict[str, Any]:
    """The lambdas down to the first fit with more than `most` columns. `path` counts levels."""
    coding = partial(path, **arguments)(lambdas=[1], relative=True).coding
    assert coding is not None
    spare = len(coding.column_of) - len(np.unique(coding.column_of))
    fits = partial(path, **arguments)(max_features=most + spare)
    if not (over := [fit.lam for fit in fits if len(fit.selected_columns) > most]):
        return {"max_features": None}
    lambdas = fits.lambdas[fits.lambdas >= max(over)]
    return {"lambdas": lambdas, "relative": False, "max_features": None}


def _chosen(criterion: str, fitting: Fitting, arguments: dict[str, Any]) -> Result:
    with fitting.in_own_words():
        curve = select_by_bic(**arguments, criterion=criterion)
    curve = replace(curve, path=curve.path.with_names(**fitting.naming))
    i, fit, about = curve.best_index, curve.best, Description(fitting, curve.path)
    name, freedom = criterion.upper(), curve.degrees_of_freedom
    facts: Facts = {
        "chosen lambda": about.at(fit),
        name: f"{curve.values[i]:.6g}, with {counted(freedom[i], 'degree')} of freedom",
        "converged": convergence(curve.path, fit),
    }
    variables = {criterion: curve.values, "degrees_of_freedom": freedom}
    return Result(
        fitting.job,
        curve,
        fitting.title(f"Choice by {name}"),
        about_levels(fitting.facts) | facts | about.facts(fit),
        chosen=about.chosen(fit),
        table=lambda: about.coefficients(fit),
        variables=lambda: about.variables_of(fit) | variables,
        figures={
            f"{name} along the path; lower is better.": drawing("bic", curve),
            **about.figure(curve),
            **about.figures_of(fit),
        },
        model=fit,
        steps=about.steps(i),
    )


def _by_entry(about: Description, last: Fit) -> Columns:
    """The features by the greatest lambda that uses them, with their coefficients at the least."""
    fits, x = about.fits, last.coef.reshape(len(last.coef), -1)
    entry, entries = np.full(len(x), -1.0), fits.sparse_coef.tocoo()
    np.maximum.at(entry, about.column_of[entries.col // x.shape[1]], fits.lambdas[entries.row])
    entry = entry[about.column_of]
    used = np.flatnonzero(entry >= 0)
    order = used[np.lexsort((-about.sizes(last, used), -entry[used]))]
    final = {f"last {name}": x[order, k] for k, name in enumerate(about.headers)}
    final |= {f"last {name}": ratios for name, ratios in about.ratios(x[order]).items()}
    columns = {"feature": about.names[order], "enters at lambda": entry[order], **final}
    return columns | about.groups_of(order)


def _table(about: Description) -> Columns:
    fits, tails = about.fits, [name.removeprefix("coefficient") for name in about.headers]
    columns = {"lambda": fits.lambdas, "objective": fits.objective, "converged": fits.converged}
    if fits.loss.has_intercept:
        intercepts = fits.intercept.reshape(len(fits), -1).T
        columns |= {f"(intercept){tail}": c for tail, c in zip(tails, intercepts, strict=True)}
    used = np.unique(fits.sparse_coef.indices)
    headers = (f"{about.names[j // len(tails)]}{tails[j % len(tails)]}" for j in used)
    return joined(columns, headers, fits.sparse_coef[:, used].toarray().T)
