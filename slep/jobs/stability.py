"""The work of a StabilityJob."""

import numpy as np

from slep._core.limits import resample_count
from slep.jobs.fitting import Fitting, resampling, within_limit
from slep.jobs.monitor import Monitor
from slep.jobs.requests.fitting import StabilityJob
from slep.jobs.result import Facts, Result
from slep.jobs.tables import drawing, name_variables
from slep.jobs.wording import count
from slep.selection import stability_selection


def work(job: StabilityJob, monitor: Monitor) -> Result:
    runs = within_limit(resample_count, job.runs, "runs")
    fitting = Fitting(job, monitor, job.subjects)
    found = stability_selection(
        **resampling(fitting, job, monitor),
        n_runs=runs,
        threshold=job.threshold,
        score=job.score,
        max_features=job.max_features,
        false_positives=job.false_positives,
    )
    size = len(found.selected)
    facts: Facts = {
        "runs": f"{found.n_runs}, with {found.q:.3g} features in each on average",
        "selected": f"{count(size, 'feature')} with {found.score} frequency >= {found.threshold:g}",
    }
    if found.is_bound_informative:
        facts["false selections"] = f"at most {found.error_bound:.3g} expected"
    order = found.ranking
    table = {
        "feature": fitting.names[order],
        "max frequency": found.max_score[order],
        "mean frequency": found.mean_score[order],
    }
    kept = ("frequencies", "max_score", "mean_score", "lambdas", "relative", "q", "error_bound")
    variables = {name: getattr(found, name) for name in kept} | {"selected": found.selected + 1}
    caption = "How often each feature is selected. Those that reach the threshold are coloured."
    return Result(
        fitting.job,
        found,
        fitting.title("Stability selection"),
        fitting.facts | facts,
        chosen={name: column[:size] for name, column in table.items()},
        table=lambda: table | {"selected": np.arange(len(order)) < size},
        variables=lambda: variables | name_variables(fitting.data),
        figures={caption: drawing("stability", found, names=fitting.names)},
    )
