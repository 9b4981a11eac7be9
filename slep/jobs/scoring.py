"""How well a model predicts the samples that have a response."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from slep._core.display import counted
from slep._core.levels import MISSING, as_level, factor_of, places_among
from slep._core.types import Array, Indices, LabelArray
from slep._core.warnings import warn_caller
from slep.files.messages import listed
from slep.jobs.result import Facts
from slep.losses.classes import is_one_against_rest
from slep.solve import Fit


def scores_of(
    fit: Fit, y: LabelArray, scores: Array, tasks: Indices | None, is_kept: NDArray[np.bool_]
) -> Facts:
    """Each of the loss's measures, averaged over responses or tasks as cross-validation does."""
    m, has_many = len(scores), is_one_against_rest(fit.classes)
    if y.size != (m if has_many else scores.size):
        warn_caller(f"there are no scores, since the response has the shape {y.shape}")
        return {}
    targets, scores = _targets(fit, y.ravel()).reshape(m, -1), scores.reshape(m, -1)
    is_known = ~np.isnan(targets) & is_kept[:, None]
    if not (is_scored := is_known.any(axis=1)).any():
        return {}
    classes = targets[is_scored, 0].astype(np.intp) if has_many else None
    if has_many:
        targets = (targets == np.arange(scores.shape[1])).astype(float)
    parts = [
        (targets[rows, j], scores[None, rows, j], np.full(rows.sum(), 1 / rows.sum()))
        for j, known in enumerate(np.broadcast_to(is_known, scores.shape).T)
        for rows in ([known] if tasks is None else (known & (tasks == t) for t in set(tasks)))
        if rows.any()
    ]
    facts: Facts = {"scored on": f"{counted(int(is_scored.sum()), 'sample')} with a response"}
    for name, measure in fit.loss.scores.items():
        if classes is not None and measure.of_classes:
            weights = np.ones(len(classes))
            facts[name] = float(measure.of_classes(classes, scores[None, is_scored], weights)[0])
            continue
        with suppress(ValueError):  # such as the AUC of one class
            values = [measure.function(*part)[0] for part in parts]
            facts[name] = float(np.average(values, weights=[len(part[0]) for part in parts]))
    return facts


def _targets(fit: Fit, y: LabelArray) -> Array:
    """The responses, or the numbers of their classes, with NaN for an unknown one."""
    if fit.classes is None:
        return y.astype(float)
    classes = fit.classes.astype(int) if fit.classes.dtype == bool else fit.classes
    labels = list(map(as_level, classes.tolist()))
    codes, values = factor_of(y)
    places = places_among(values, labels)
    if new := [as_level(values[i]) for i in np.flatnonzero(places == MISSING)]:
        warn_caller(
            f"the response holds {listed(new, 5)}, but the model's classes are {listed(labels)}; "
            "those samples are not scored"
        )
    return np.append(np.where(places == MISSING, np.nan, places), np.nan)[codes]
