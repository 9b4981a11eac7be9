"""The printed summaries of a fit and a path."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.display import MOST_NUMBER_COLUMNS, MOST_ROWS, Summary, counted
from slep._core.labels import quoted
from slep.losses import Loss
from slep.losses.classes import is_one_against_rest
from slep.solve.frames import descriptions
from slep.solve.linear_model import LinearModel, Terms

if TYPE_CHECKING:
    from slep.solve.results import Fit, Path

SHOWN_FITS = 6


def of_fit(fit: "Fit", terms: Terms, notes: list[str]) -> Summary:
    support, n = fit.support, len(fit.coef)
    title = (
        f"{type(fit).__name__} at lam {fit.lam:.4g}: {len(support):,} of {counted(n, 'feature')}"
    )
    proof = "" if math.isnan(fit.gap) else f", gap {fit.gap:.2g}"
    state = "converged" if fit.converged else "NOT converged"
    above = [title, *about(fit), f"objective {fit.objective:.6g}{proof}, {state}"]
    coef, shown, below = fit.coef.reshape(n, -1), support, []
    if len(support) > MOST_ROWS:
        shown = np.sort(support[np.argsort(-np.abs(coef[support]).max(axis=1))[:MOST_ROWS]])
        below.append(f"these are the {MOST_ROWS} largest; to_frame() has all")
    if (k := coef.shape[1]) > MOST_NUMBER_COLUMNS:
        below.append(f"these are the first {MOST_NUMBER_COLUMNS} of {k:,} columns of coef")
    outputs = ["coef"] if fit.coef.ndim == 1 else fit.output_labels[:MOST_NUMBER_COLUMNS]
    named = [*terms[:MOST_ROWS], *zip(fit.labels_of(shown), coef[shown], strict=True)]
    table: list[list[Any]] = [["feature", *map(str, outputs)]]
    table += [[str(name), *np.broadcast_to(row, k)[: len(outputs)].tolist()] for name, row in named]
    if (groups := descriptions(fit, shown).get("group")) is not None:
        entries = ["group", *[None] * (len(named) - len(shown)), *groups]
        table = [[*row, entry] for row, entry in zip(table, entries, strict=True)]
    if chosen := fit.selected_groups:
        below.append(f"selected groups: {quoted(chosen)}")
    return Summary(above, table, below + notes)


def of_path(path: "Path", notes: list[str]) -> Summary:
    title = (
        f"{type(path).__name__} of {counted(len(path), 'fit')}, lam from {path.lambdas[0]:.4g} to "
        f"{path.lambdas[-1]:.4g}, {np.count_nonzero(path.converged):,} converged"
    )
    table: list[list[Any]] = [["index", "lam", "features", "objective"]]
    for i in np.unique(np.linspace(0, len(path) - 1, SHOWN_FITS).round().astype(int)).tolist():
        fit = path[i]
        table.append([i, fit.lam, len(fit.support), fit.objective])
    below = []
    if first := _by_entry(path):
        below.append(f"first to enter: {quoted(first)}")
    return Summary([title, *about(path)], table, below + notes)


def _by_entry(path: "Path") -> list[Hashable]:
    """The columns in use, by the greatest lambda at which each is."""
    entries = path.sparse_coef[np.argsort(-path.lambdas, kind="stable")]
    features = entries.indices[entries.data != 0] // math.prod(path.coef_shape[1:])
    firsts = np.unique(features, return_index=True)[1]
    return list(dict.fromkeys(path.column_labels_of(features[np.sort(firsts)])))


def about(model: LinearModel) -> list[str]:
    """What is predicted, under which loss, and what was left out."""
    parts = [f"{_called(model.loss)} loss"]
    if model.response_names:
        parts.append(f"response {quoted(model.response_names, 3)}")
    if model.classes is not None:
        classes = model.classes.tolist()
        if model.loss.joins_columns:
            parts.append(f"classes {quoted(classes)}")
        elif is_one_against_rest(model.classes):
            parts.append(f"each of {quoted(classes, 3)} against the rest")
        else:
            parts.append(" against ".join(quoted([label]) for label in classes[::-1]))
    if model.has_offset:
        parts.append("with an offset")
    return [", ".join(parts), *left_out(model.coding.left_out if model.coding else ())]


def left_out(ids: Sequence[Hashable]) -> list[str]:
    return [f"left out as IDs: {quoted(ids)}"] if ids else []


def _called(loss: Loss) -> str:
    return repr(loss) if fields(loss) else type(loss).__name__
