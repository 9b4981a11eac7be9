"""How well a model predicts the samples that have a response."""

import numpy as np
from numpy.typing import NDArray

from slep._core.display import counted
from slep._core.levels import MISSING, as_level, factor_of, places_among
from slep._core.types import Array, Indices, LabelArray
from slep._core.warnings import warn_caller
from slep.files.messages import listed
from slep.jobs.result import Facts
from slep.solve import Fit


def scores_of(
    fit: Fit, y: LabelArray, scores: Array, tasks: Indices | None, is_kept: NDArray[np.bool_]
) -> Facts:
    """Each of the loss's measures, averaged over responses or tasks as cross-validation does.

    Under the Cox loss, y has its columns as numbers.
    """
    m, is_joined = len(scores), fit.has_class_columns or fit.loss.joins_columns
    if fit.baseline is None and y.size != (m if is_joined else scores.size):
        warn_caller(f"there are no scores, since the response has the shape {y.shape}")
        return {}
    targets = _targets(fit, y.ravel()).reshape(m, -1)
    is_known = ~np.isnan(targets) & is_kept[:, None]
    if is_joined:
        is_known[~is_known.all(axis=1)] = False
    if not len(rows := np.flatnonzero(is_known.any(axis=1))):
        return {}
    targets, weights = np.nan_to_num(targets[rows]), is_known[rows].astype(float)
    try:
        found = fit.loss.evaluate(
            targets if fit.classes is not None else fit.loss.read(targets, "the response"),
            scores[None, rows],
            weights[:, 0] if is_joined else weights,
            None if fit.classes is None else np.arange(len(fit.classes)),
            None if tasks is None else tasks[rows],
        )
    except ValueError as error:
        warn_caller(f"there are no scores, since {error}")
        return {}
    facts: Facts = {"scored on": f"{counted(len(rows), 'sample')} with a response"}
    return facts | {name: float(values[0]) for name, values in found.items()}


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
