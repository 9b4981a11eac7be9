"""The work of a PathJob."""

from functools import partial

import numpy as np

from slep.jobs.fitting import Fitting, at, convergence
from slep.jobs.monitor import Monitor
from slep.jobs.requests.fitting import PathJob
from slep.jobs.result import Columns, Facts, Result
from slep.jobs.tables import joined
from slep.solve import Path, path


def work(job: PathJob, monitor: Monitor) -> Result:
    fitting = Fitting(job, monitor)
    report = partial(monitor.report, "path", total=np.size(job.lambdas) or job.n_lambdas)
    report(0)
    fits = path(**fitting.keywords, max_features=job.max_features, progress=report)
    report(len(fits))  # the solver reports only now and then
    last = fits[int(fits.lambdas.argmin())]
    facts: Facts = {
        "lambda_max": fits.lambda_max,
        "least lambda": at(last, fits),
        "objective there": last.objective,
        "converged": convergence(fits),
    }
    return Result(
        fitting.job,
        fits,
        fitting.title("Path"),
        fitting.facts | facts,
        chosen=_by_entry(fitting, fits),
        table=partial(_table, fitting, fits),
        variables=partial(fitting.path_variables, fits),
        figures=fitting.path_figure(fits),
    )


def _by_entry(fitting: Fitting, fits: Path) -> Columns:
    """The features by the greatest lambda that uses them, with their coefficients at the least."""

    last, entries = fits[int(fits.lambdas.argmin())], fits.sparse_coef.tocoo()
    x = last.coef.reshape(len(last.coef), -1)
    entry = np.full(len(x), -1.0)
    np.maximum.at(entry, entries.col // x.shape[1], fits.lambdas[entries.row])
    used = np.flatnonzero(entry >= 0)
    order = used[np.lexsort((-np.abs(x[used]).max(axis=1) * fitting.spreads(used), -entry[used]))]
    final = {f"last {name}": x[order, k] for k, name in enumerate(fitting.headers(last))}
    return {"feature": fitting.names[order], "enters at lambda": entry[order], **final}


def _table(fitting: Fitting, fits: Path) -> Columns:

    tails = [name.removeprefix("coefficient") for name in fitting.headers(fits[0])]
    columns = {"lambda": fits.lambdas, "objective": fits.objective, "converged": fits.converged}
    intercepts = fits.intercept.reshape(len(fits), -1).T
    columns |= {f"(intercept){tail}": c for tail, c in zip(tails, intercepts, strict=True)}
    used = np.unique(fits.sparse_coef.indices)
    headers = (f"{fitting.names[j // len(tails)]}{tails[j % len(tails)]}" for j in used)
    return joined(columns, headers, fits.sparse_coef[:, used].toarray().T)
