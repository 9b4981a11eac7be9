"""The baseline hazard of a Cox model, from the curves that its file lists."""

import numpy as np

from slep._core.types import Array
from slep.losses import Baseline, Loss
from slep.saved.entries import Entry

ROUNDING = 1e-6  # by which the logarithm of a cumulative hazard may seem to fall


def read_baseline(entry: Entry, loss: Loss, k: int) -> Baseline | None:
    if not loss.is_survival:
        if not entry.is_null:
            raise entry.fault(f"null under the {loss.name} loss")
        return None
    curves = entry.entries()
    tasks = [curve["task"].integer(0, k - 1) for curve in curves]
    if len(set(tasks)) < k:
        raise entry.fault("a list with at least one curve for each task")
    has_strata = not curves[0]["stratum"].is_null
    for curve in curves:
        if curve["stratum"].is_null == has_strata:
            raise curve["stratum"].fault(f"{'a label' if has_strata else 'null'}, as in the first")
    strata = tuple(curve["stratum"].name() for curve in curves)
    entry.check_distinct(list(zip(tasks, strata, strict=True)))
    times, log_hazards = zip(*map(_steps, curves), strict=True)
    return Baseline(
        np.concatenate(times),
        np.concatenate(log_hazards),
        np.cumsum([0, *map(len, times)], dtype=np.intp),
        np.array(tasks, np.intp),
        strata if has_strata else None,
    )


def _steps(curve: Entry) -> tuple[Array, Array]:
    listed = curve["times"]
    if not (count := len(listed.entries())):
        raise listed.fault("a list of at least one time")
    times, log_hazards = listed.numbers(count), curve["log_hazards"].numbers(count)
    if len(early := np.flatnonzero(times[1:] <= times[:-1])):
        raise listed.entries()[early[0] + 1].fault("greater than the time before it")
    if len(low := np.flatnonzero(log_hazards[1:] < log_hazards[:-1] - ROUNDING)):
        raise curve["log_hazards"].entries()[low[0] + 1].fault("at least the value before it")
    return times, log_hazards
