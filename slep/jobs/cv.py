"""The work of a CrossValidationJob."""

from slep.jobs.fitting import Fitting, resampling
from slep.jobs.monitor import Monitor
from slep.jobs.paths import Description, about_levels, convergence
from slep.jobs.requests.fitting import CrossValidationJob
from slep.jobs.result import Facts, Result
from slep.jobs.tables import drawing
from slep.selection import cross_validate


def work(job: CrossValidationJob, monitor: Monitor) -> Result:
    fitting = Fitting(job, monitor, job.subjects)
    arguments = resampling(fitting, job, monitor)
    folds = "leave-one-out" if job.leave_one_out else job.folds
    with fitting.in_own_words():
        cv = cross_validate(**arguments, cv=folds, scoring=job.scoring)
    cv = cv.with_names(**fitting.naming)
    i = cv.best_index if job.rule == "best" else cv.one_se_index
    fit, about = cv.path[i], Description(fitting, cv.path)
    other = {"one-se lambda": cv.one_se} if job.rule == "best" else {"best lambda": cv.best}
    facts: Facts = {
        "chosen lambda": about.at(fit),
        f"held-out {cv.scoring}": f"{cv.mean[i]:.5g}, with a standard error of "
        f"{cv.standard_error[i]:.2g} over {len(cv.scores)} folds",
        **{name: about.at(rival) for name, rival in other.items()},
        "converged": convergence(cv.path, fit),
    }
    kept = ("best_lambda", "one_se_lambda", "scores", "standard_error", "scoring")
    variables = {"mean_score": cv.mean} | {name: getattr(cv, name) for name in kept}
    return Result(
        fitting.job,
        cv,
        fitting.title("Cross-validation"),
        about_levels(fitting.facts) | facts | about.facts(fit),
        chosen=about.chosen(fit),
        table=lambda: about.coefficients(fit),
        variables=lambda: about.variables_of(fit) | variables,
        figures={
            "The held-out score, with a band of one standard error.": drawing(
                "cross_validation", cv
            ),
            **about.figure(cv),
            **about.figures_of(fit),
        },
        model=fit,
        steps=about.steps(i),
        held_out=(cv.scoring, float(cv.mean[i])),
    )
