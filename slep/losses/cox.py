"""Cox's loss for survival times."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from slep._core.labels import as_labels, label_array, quoted
from slep._core.types import Array, ArrayLike, Indices, LabelArray
from slep._ext.certified.losses import cox
from slep._ext.core.arguments import finite_array
from slep.losses.base import Kernel, Loss
from slep.losses.baseline import Baseline
from slep.losses.classes import distinct_classes
from slep.losses.concordance import concordance
from slep.losses.measures import Measure
from slep.losses.risk_sets import EVENT, REPEATS, STRATUM, TIME, risk_sets, task_strata

_COLUMNS = "the Cox loss takes the columns time and event, and optionally a third of strata"


@dataclass(frozen=True)
class Cox(Loss):
    """Cox's proportional hazards loss, for survival times. Its short name is "cox".

        (-log partial likelihood - its lowest possible value) / Σ_i w_i

    y has the columns time and event. The event is 1 or True if it occurred at that time, and 0 or
    False if the sample was censored then. An optional third column gives strata, each of which has
    its own baseline hazard. The linear predictors are risk scores, that is, logarithms of hazard
    ratios. There is no intercept.

    The scores for cross-validation are "deviance" (the default) and "concordance".

    Args:
        ties: The rule for events at the same time: "efron" (the default), as in R's coxph, or
            "breslow", as in glmnet.

    References:
        Cox (1972). Regression models and life-tables. Journal of the Royal Statistical Society B
            34.
    """

    ties: str = field(
        default="efron",
        metadata={"help": "the rule for events at the same time", "choices": ("efron", "breslow")},
    )

    name = "cox"
    summary = "Cox regression, for a time to an event and whether it occurred"
    is_mean = True
    has_likelihood = True
    joins_columns = True
    is_survival = True
    ratio_name = "hazard ratio"
    has_intercept = False
    why_unbounded = "features without a penalty put the events in their exact order"

    def __post_init__(self) -> None:
        if not isinstance(self.ties, str) or self.ties.lower() not in ("efron", "breslow"):
            raise ValueError(f'ties is {self.ties!r:.60}; it must be "efron" or "breslow"')
        object.__setattr__(self, "ties", self.ties.lower())

    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        if not (events := np.add.reduceat(targets[:, EVENT] * weights, starts[:-1])).all():
            where = f" in task {events.argmin()}" if len(events) > 1 else ""
            raise ValueError(
                f"y has no event{where}: all samples in use are censored, so nothing can be fitted"
            )
        return cox.Cox(risk_sets(targets, weights, starts, self.ties == "efron"), weights, starts)

    def inverse_link(self, predictors: Array) -> Array:
        """Return the risk scores unchanged, since their exponentials could overflow."""
        return predictors

    @property
    def scores(self) -> Mapping[str, Measure]:
        pair = "an event and a sample of the same stratum that outlives it"
        return {
            "deviance": Measure(self._deviance, False, is_marginal=True),
            "concordance": Measure(concordance, True, needs=pair),
        }

    def _deviance(self, targets: Array, scores: Array, weights: Array) -> Array:
        if not targets[:, EVENT] @ weights:
            return np.zeros(len(scores))
        kernel = self.kernel(targets, weights, np.array([0, len(weights)], np.intp), False)
        return 2 * np.array([kernel.expand(np.ascontiguousarray(own), 0)[0] for own in scores])

    def read(self, y: ArrayLike, name: str) -> LabelArray:
        table = _from_fields(y, name) if _has_fields(y) else label_array(y, name)
        if table.ndim != 2 or table.shape[1] not in (2, 3):
            raise ValueError(f"{name} has shape {table.shape}; {_COLUMNS}")
        times, events = (
            label_array(table[:, j].tolist(), name) if table.dtype == object else table[:, j]
            for j in (TIME, EVENT)
        )
        _check_events(events, times, name)
        if (times := finite_array(times, f"the time in {name}")).min(initial=0) < 0:
            raise ValueError(f"{name} holds the time {times.min():g}; times must be at least 0")
        if table.shape[1] == 3:
            distinct_classes(table[:, STRATUM])
        return table

    def encode(self, y: LabelArray, weights: Array | None) -> tuple[Array, None]:
        targets = np.zeros((len(y), 4), order="F")
        targets[:, :STRATUM], targets[:, REPEATS] = y[:, :STRATUM], 1
        if y.shape[1] == 3:
            targets[:, STRATUM] = distinct_classes(y[:, STRATUM]).searchsorted(y[:, STRATUM])
        return targets, None

    def repeated(self, targets: Array, counts: Indices) -> Array:
        """Record the counts. Under Efron's rule, two copies differ from a weight of 2."""
        return np.column_stack([targets[:, :REPEATS], counts])

    def sample_size(self, targets: Array, frequencies: Array) -> float:
        """Count the events, as Volinsky and Raftery (2000) advise for BIC."""
        return float(targets[:, EVENT] @ frequencies)

    def strata(self, targets: Array) -> Indices:
        return targets[:, EVENT].astype(np.intp)

    def blocks(self, targets: Array) -> Indices | None:
        return targets[:, STRATUM].astype(np.intp) if targets[:, STRATUM].any() else None

    def check_blocks(self, targets: Array, starts: Indices) -> None:
        if targets[:, STRATUM].any() and np.bincount(task_strata(targets, starts)).max() == 1:
            raise ValueError(
                "each stratum of y has one sample, so there is nothing to compare; IDs of samples "
                "do not belong in y"
            )

    def events(self, targets: Array) -> Array:
        return targets[:, EVENT]

    def contrast(self, targets: Array, weights: Array, starts: Indices) -> Array | None:
        """Return a random vector that sums to 0 in each stratum, or None without strata."""
        if not targets[:, STRATUM].any():
            return None
        strata, noise = task_strata(targets, starts), np.random.default_rng(0).random(len(weights))
        masses = np.bincount(strata, weights)[strata]
        return weights * (noise - np.bincount(strata, weights * noise)[strata] / (masses + 1e-300))

    def baseline(
        self, kernel: Kernel, y: LabelArray, starts: Indices, summaries: Array
    ) -> Baseline:
        assert isinstance(kernel, cox.Cox)
        sets = kernel.sets
        rows = sets.order[sets.deaths][::-1]  # one death per time, with the times ascending
        ends = np.flatnonzero(sets.opens_stratum[::-1])
        return Baseline(
            y[rows, TIME].astype(float),
            summaries[:, ::-1],
            np.append(0, ends + 1),
            starts.searchsorted(rows[ends], "right") - 1,
            tuple(as_labels(y[rows[ends], STRATUM])) if y.shape[1] == 3 else None,
        )


def _has_fields(y: Any) -> bool:
    return isinstance(y, np.ndarray) and y.dtype.names is not None


def _from_fields(y: Any, name: str) -> Array:
    """A structured array, as scikit-survival makes them."""
    fields = sorted(y.dtype.names, key=lambda field: y.dtype[field].kind == "b")
    if [y.dtype[field].kind == "b" for field in fields] != [False, True]:
        raise ValueError(
            f"{name} has the fields {quoted(y.dtype.names)}; it needs two: a number for the time, "
            "and a boolean for the event"
        )
    return np.column_stack([finite_array(y[field], name) for field in fields])


def _is_binary(values: LabelArray) -> bool:
    return values.dtype.kind in "biuf" and bool(((values == 0) | (values == 1)).all())


def _check_events(events: LabelArray, times: LabelArray, name: str) -> None:
    if _is_binary(events):
        return
    if _is_binary(times) and times.any():  # zeros alone are the starts of intervals
        raise ValueError(f"{name} seems to have the event before the time; {_COLUMNS}")
    found = as_labels(distinct_classes(events))
    raise ValueError(
        f"the second column of {name} holds {quoted(found)}; it must be 1 or True where the event "
        "occurred and 0 or False where the sample was censored, as in status == event_label"
        if len(found) < 10
        else f"the second column of {name} holds {len(found):,} different values; {_COLUMNS}. "
        "Intervals with a start and a stop are not supported"
    )
