"""The work of a StabilityJob."""

from dataclasses import replace
from itertools import compress

import numpy as np

from slep._core.display import counted
from slep._core.limits import resample_count
from slep.files import Data
from slep.jobs.fitting import Fitting, resampling, within_limit
from slep.jobs.monitor import Monitor
from slep.jobs.paths import some_of
from slep.jobs.requests.fitting import StabilityJob
from slep.jobs.result import Facts, Result
from slep.jobs.settings import Job
from slep.jobs.tables import drawing, name_variables, names_of
from slep.selection import Stability, stability_selection


def work(job: StabilityJob, monitor: Monitor) -> Result:
    runs = within_limit(resample_count, job.runs, "runs")
    fitting = Fitting(job, monitor, job.subjects)
    arguments = resampling(fitting, job, monitor)
    with fitting.in_own_words():
        found = stability_selection(
            **arguments,
            n_runs=runs,
            threshold=job.threshold,
            score=job.score,
            max_features=job.max_features,
            false_positives=job.false_positives,
        )
    facts = {}
    if (groups := fitting.groups) is not None:
        # A latent group that is chosen brings all its features, and shares some with others.
        suffices = np.all if job.penalty == "latent-group" else np.any
        is_chosen = [suffices(np.isin(members, found.selected)) for members in groups]
        labels = compress(groups.labels or range(len(groups)), is_chosen)
        facts["selected groups"] = some_of(list(labels), len(groups))
    result = described(fitting.job, found, fitting.title("Stability selection"), fitting.data)
    return replace(result, facts=fitting.facts | result.facts | facts)


def described(job: Job, found: Stability, title: str, data: Data) -> Result:
    names = names_of(data)
    found = replace(found, feature_names=names)
    size = len(found.selected)
    facts: Facts = {
        "runs": f"{found.n_runs}, with {found.q:.3g} features in each on average",
        "selected": f"{counted(size, 'feature')} with {found.score} frequency "
        f">= {found.threshold:g}",
    }
    if found.is_bound_informative:
        facts["false selections"] = f"at most {found.error_bound:.3g} expected"
    order = found.ranking
    table = {
        "feature": names[order],
        "max frequency": found.max_score[order],
        "mean frequency": found.mean_score[order],
    }
    kept = ("frequencies", "max_score", "mean_score", "lambdas", "relative", "q", "error_bound")
    variables = {name: getattr(found, name) for name in kept} | {"selected": found.selected + 1}
    caption = "How often each feature is selected. Those that reach the threshold are coloured."
    return Result(
        job,
        found,
        title,
        facts,
        chosen={name: column[:size] for name, column in table.items()},
        table=lambda: table | {"selected": np.arange(len(order)) < size},
        variables=lambda: variables | name_variables(data),
        figures={caption: drawing("stability", found, names=names)},
    )
