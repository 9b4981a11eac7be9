"""The work of a FitJob."""

from slep.jobs.fitting import Fitting
from slep.jobs.monitor import Monitor
from slep.jobs.paths import Description, about_levels, convergence
from slep.jobs.requests.fitting import FitJob
from slep.jobs.result import Facts, Result
from slep.jobs.tables import drawing
from slep.solve import path


def work(job: FitJob, monitor: Monitor) -> Result:
    fitting = Fitting(job, monitor)
    monitor.report("fit")
    with fitting.in_own_words():
        fits = path(**fitting.keywords, progress=False).with_names(**fitting.naming)
    fit, about = fits[0], Description(fitting, fits)
    facts: Facts = {
        "lambda": about.at(fit),
        "loss" if job.relax else "objective": fit.objective,
        "converged": convergence(fits, fit),
    }
    return Result(
        fitting.job,
        fit,
        fitting.title("Fit"),
        about_levels(fitting.facts) | facts | about.facts(fit),
        chosen=about.chosen(fit),
        table=lambda: about.coefficients(fit),
        variables=lambda: about.variables_of(fit),
        figures={"The coefficients. Only an exact 0 is white.": drawing("sparsity", fit)}
        | about.figures_of(fit),
        model=fit,
    )
