"""The work of a PathJob."""

from functools import partial

import numpy as np

from slep.jobs.fitting import Fitting
from slep.jobs.monitor import Monitor
from slep.jobs.paths import Description, about_levels, convergence
from slep.jobs.requests.fitting import PathJob
from slep.jobs.result import Columns, Facts, Result
from slep.jobs.tables import joined
from slep.solve import Fit, path


def work(job: PathJob, monitor: Monitor) -> Result:
    fitting = Fitting(job, monitor)
    report = partial(monitor.report, "path", total=np.size(job.lambdas) or job.n_lambdas)
    report(0)
    with fitting.in_own_words():
        fits = path(**fitting.keywords, max_features=job.max_features, progress=report)
    report(len(fits))  # the solver reports only now and then
    fits = fits.with_names(**fitting.naming)
    last, about = fits[int(fits.lambdas.argmin())], Description(fitting, fits)
    facts: Facts = {
        "lambda_max": fits.lambda_max,
        "least lambda": about.at(last),
        "objective there": last.objective,
        **{f"{name} there": fact for name, fact in about.facts(last).items()},
        "converged": convergence(fits),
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
