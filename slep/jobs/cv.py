"""The work of a CrossValidationJob."""

from slep.jobs.fitting import Fitting, at, convergence, resampling
from slep.jobs.monitor import Monitor
from slep.jobs.requests.fitting import CrossValidationJob
from slep.jobs.result import Facts, Result
from slep.jobs.tables import coefficient_columns, drawing
from slep.selection import cross_validate


def work(job: CrossValidationJob, monitor: Monitor) -> Result:
    fitting = Fitting(job, monitor, job.subjects)
    cv = cross_validate(**resampling(fitting, job, monitor), cv=job.folds, scoring=job.scoring)
    i = cv.best_index if job.rule == "best" else cv.one_se_index
    fit, fits = cv.path[i], cv.path
    other = {"one-se lambda": cv.one_se} if job.rule == "best" else {"best lambda": cv.best}
    facts: Facts = {
        "chosen lambda": at(fit, fits),
        f"held-out {cv.scoring}": f"{cv.mean[i]:.5g}, with a standard error of "
        f"{cv.standard_error[i]:.2g} over {len(cv.scores)} folds",
        **{name: at(rival, fits) for name, rival in other.items()},
        "converged": convergence(fits),
    }
    kept = ("best_lambda", "one_se_lambda", "scores", "standard_error", "scoring")
    variables = {"x": fit.coef, "c": fit.intercept, "lambda": fit.lam, "mean_score": cv.mean}
    variables |= {name: getattr(cv, name) for name in kept}
    return Result(
        fitting.job,
        cv,
        fitting.title("Cross-validation"),
        fitting.facts | facts,
        chosen=fitting.chosen(fit),
        table=lambda: coefficient_columns(
            fitting.names, fit.coef, fitting.headers(fit), fit.intercept
        ),
        variables=lambda: variables | fitting.path_variables(fits),
        figures={
            "The held-out score, within one standard error.": drawing("cross_validation", cv),
            **fitting.path_figure(fits),
        },
    )
