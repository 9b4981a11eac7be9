"""What a Cox model says of the samples of a PredictJob, beyond their risk scores."""

import numpy as np
from numpy.typing import NDArray

from slep._core.display import counted
from slep._core.levels import MISSING, as_level, factor_of
from slep._core.limits import check_fits
from slep._core.types import Array, Indices, LabelArray
from slep._core.warnings import warn_caller
from slep.files.messages import listed
from slep.jobs import survival
from slep.jobs.new_samples import Samples, level_places
from slep.jobs.result import Facts
from slep.jobs.wording import phrase
from slep.losses import Baseline
from slep.solve import Fit


def response(
    baseline: Baseline, samples: Samples, y: LabelArray, is_asked_for: bool
) -> tuple[Array | None, Facts]:
    """Time, event and stratum as numbers. A fault stops the job only if the user named them."""
    try:
        pairs, events = survival.times_and_events(y, samples.response, samples.events, is_new=True)
        facts = survival.event_facts(pairs, samples.response[-1], events)
        if not np.nansum(pairs[:, 1]):
            where = f" at which {samples.response[-1]} is {' or '.join(events)}" if events else ""
            raise ValueError(phrase("{} has no event{}; see $event", samples.source, where))
        if baseline.strata is None:
            return pairs, facts
        codes = factor_of(_strata(samples)).codes
        return np.column_stack([pairs, np.where(codes == MISSING, np.nan, codes)]), facts
    except ValueError as error:
        if is_asked_for:
            raise
        warn_caller(phrase("there are no scores, since {}", error.args[0]))
        return None, {}


def _strata(samples: Samples) -> LabelArray:
    if samples.strata_column is None:
        raise ValueError(
            "the model has strata, but not the name of their column; save it again after "
            "with_names(responses=[time, event, strata])"
        )
    if not samples.has(name := samples.strata_column):
        raise ValueError(f"{samples.source} has no column {name}, which has the model's strata")
    return samples.labels(name)


def chances(
    fit: Fit,
    samples: Samples,
    times: Array,
    scores: Array,
    tasks: Indices | None,
    is_kept: NDArray[np.bool_],
) -> Array:
    """The chances of no event, as samples x times, with NaN where a sample lacks a value."""
    baseline, last = fit.baseline, fit.event_times[-1]
    assert baseline is not None
    if len(odd := times[~(np.isfinite(times) & (times >= 0))]):
        raise ValueError(phrase(f"$times holds {odd[0]:g}; each must be a number of at least 0"))
    if scores.size > len(scores):
        raise ValueError(
            phrase("$times needs the task of each sample, which the model cannot find")
        )
    check_fits(64 * len(scores) * len(times), "the survival of each sample at each time")
    found = np.full((len(scores), len(times)), np.nan)
    labels = None if baseline.strata is None else _strata(samples)
    for task in range(fit.coef[0].size):
        rows, strata = np.flatnonzero(is_kept if tasks is None else is_kept & (tasks == task)), None
        if labels is not None:
            known = np.array(baseline.strata, object)[baseline.tasks == task]
            places, new = level_places(labels[rows], levels := list(map(as_level, known)))
            for i in rows[new[:1]].tolist():
                fault = f"holds {as_level(labels[i])!r:.60}, but the fit saw events only in"
                samples.refuse(i, str(samples.strata_column), f"{fault} {listed(levels)}")
            rows, strata = rows[places != MISSING], known[places[places != MISSING]]
        if len(rows):
            found[rows] = baseline.survival(scores.ravel()[rows], times, strata, task)
    if times.max() > last:
        warn_caller(f"the fit saw its last event at {last:g}, and survival stays level after that")
    if lacking := np.count_nonzero(np.isnan(found[:, 0]) & is_kept):
        size = counted(int(lacking), "sample")
        warn_caller(f"there is no survival for {size} without a value of {samples.strata_column}")
    return found
