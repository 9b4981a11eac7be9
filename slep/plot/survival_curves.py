"""The survival curves of a Cox model."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from slep._core.labels import as_labels, label_array, row_labels
from slep._core.levels import as_level
from slep._core.types import Array, MatrixLike, PerSample
from slep.losses import Baseline
from slep.plot.axes import COLOURS, Names, axes_or_new, legend_beside, literal, short_labels
from slep.solve import Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The percentile and the colour of each.
RISKS = {"low": (10, "C0"), "middle": (50, "0.35"), "high": (90, "C3")}
STYLES = ("-", "--", ":", "-.")


class _Stratum(NamedTuple):
    """The samples that share a baseline. `label` is None if the fit has no strata."""

    name: str
    label: Hashable
    task: int
    scores: Array


def survival(
    fit: Fit,
    A: MatrixLike,
    *,
    strata: PerSample | None = None,
    offset: PerSample | None = None,
    names: Names | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the survival curves that a Cox model predicts: the chance of no event against time.

    Up to nine samples get one curve each. For more samples there are three curves, at the 10th,
    50th and 90th percentile of their risk scores. Each stratum or task then has its own line style,
    and the four largest are drawn.

    Args:
        fit: A `Fit` that was made with loss="cox".
        A, strata, offset: The samples to draw, as in `Fit.survival`.
        names: One name per sample (default the index of a data frame).
        ax: The axes to draw on (default a new figure).
    """
    if not isinstance(fit, Fit) or fit.baseline is None:
        raise ValueError(f'fit is {fit!r:.60}; it must be one Fit that was made with loss="cox"')
    times, scores = np.append(0, fit.event_times), fit.decision(A, offset)
    if isinstance(scores, list) or np.size(scores) > len(COLOURS):
        found = list(_strata(fit, fit.baseline, scores, strata))
        ax = axes_or_new(ax)
        _draw_risks(ax, fit.baseline, found, times)
    else:
        rows = np.atleast_2d(fit.survival(A, times, strata, offset))
        labels: Any = row_labels(A) if names is None else names
        if names is not None and len(names) != len(rows):
            raise ValueError(f"names has {len(names)} entries but there are {len(rows)} samples")
        ax, labels = axes_or_new(ax), range(len(rows)) if labels is None else labels
        lines = [
            ax.step(times, row, where="post", color=colour, label=label)[0]
            for row, label, colour in zip(rows, short_labels(labels), COLOURS, strict=False)
        ]
        legend_beside(ax, lines)
    time = fit.response_names[0] if fit.response_names else "time"
    ax.set(xlim=(0, None), ylim=(0, 1.02), xlabel=literal(time), ylabel="chance of no event")
    return ax


def _strata(fit: Fit, baseline: Baseline, scores: Any, strata: Any) -> Iterator[_Stratum]:
    """The strata that have samples here, and had events in the fit."""
    has_tasks = isinstance(scores, list)
    if (strata is None) != (baseline.strata is None) or (fit.coef.ndim > 1 and not has_tasks):
        raise ValueError(
            "strata or A does not match the fit; give strata if, and only if, the fit had them, "
            "and give A as a list if the fit had several tasks"
        )
    for task, own in enumerate(scores if has_tasks else [scores]):
        prefix = [f"{fit.task_column or 'task'} {fit.output_labels[task]}"] if has_tasks else []
        if baseline.strata is None:
            yield _Stratum("".join(prefix), None, task, own)
            continue
        given = strata[task] if has_tasks and not np.isscalar(strata) else strata
        labels = label_array(given, "strata").ravel()
        if len(labels) not in (1, len(own)):
            raise ValueError(f"strata has {len(labels)} labels for {len(own)} samples")
        distinct, codes = np.unique(np.broadcast_to(labels, len(own)), return_inverse=True)
        parts = np.split(own[np.argsort(codes)], np.cumsum(np.bincount(codes))[:-1])
        known = {s for s, t in zip(baseline.strata, baseline.tasks, strict=True) if t == task}
        column = f"{fit.response_names[2]} " if fit.response_names else ""
        for label, part in zip(as_labels(distinct), parts, strict=True):
            if label in known:
                yield _Stratum(", ".join([*prefix, column + as_level(label)]), label, task, part)


def _draw_risks(ax: Axes, baseline: Baseline, strata: list[_Stratum], times: Array) -> None:
    if not (strata := [stratum for stratum in strata if len(stratum.scores)]):
        raise ValueError("no sample is in a stratum in which the fit saw an event")
    largest = np.argsort([-len(stratum.scores) for stratum in strata], kind="stable")[: len(STYLES)]
    shown = [strata[i] for i in np.sort(largest)]
    keys = [
        ax.plot([], color=colour, label=f"{name} risk ({share}th percentile)")[0]
        for name, (share, colour) in RISKS.items()
    ]
    for stratum, name, style in zip(
        shown, short_labels(s.name for s in shown), STYLES, strict=False
    ):
        risks = np.percentile(stratum.scores, [share for share, _ in RISKS.values()])
        rows = baseline.survival(risks, times, stratum.label, stratum.task)
        for row, (_, colour) in zip(rows, RISKS.values(), strict=True):
            ax.step(times, row, where="post", color=colour, linestyle=style)
        if name:
            keys += ax.plot([], color="black", linestyle=style, linewidth=1, label=name)
    title = f"the {len(shown)} largest of {len(strata)}" if len(shown) < len(strata) else None
    legend_beside(ax, keys, title)
