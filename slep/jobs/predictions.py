"""Linear predictors as the columns of a table, and as the variables of a .mat file."""

import numpy as np
from numpy.typing import NDArray

from slep._core.levels import as_level
from slep._core.types import Array, LabelArray
from slep.jobs.inputs import blanked
from slep.jobs.result import Columns
from slep.jobs.tables import joined
from slep.solve import Fit


def columns(fit: Fit, ids: Columns, scores: Array, is_kept: NDArray[np.bool_]) -> Columns:
    """A sample without a prediction has empty cells."""
    m = len(scores)
    is_single = scores.size == m or fit.has_class_columns
    labels = fit.output_labels
    if labels == list(range(len(labels))):
        labels = list(range(1, len(labels) + 1))
    tails = [""] if is_single else [f" {label}" for label in labels]
    header = "prediction" if fit.baseline is None else "risk score"
    headers = [f"{header}{tail}" for tail in tails]
    values: list[LabelArray] = [*fit.loss.decode(scores, fit.classes).reshape(m, -1).T]
    if fit.classes is not None:
        classes = list(map(as_level, fit.classes.tolist()))
        headers += [f"probability{tail} {label}" for tail in tails for label in classes]
        values += [*fit.loss.probabilities(scores, fit.classes).reshape(m, -1).T]
    if not is_kept.all():
        values = [np.where(is_kept, column.astype(object), "") for column in values]
    return joined(ids, headers, values)


def variables(
    fit: Fit, sample_ids: LabelArray | None, scores: Array, is_kept: NDArray[np.bool_]
) -> dict[str, object]:
    predictions = blanked(fit.loss.decode(scores, fit.classes), ~is_kept)
    if predictions.dtype == object:
        predictions[~is_kept] = ""
    found = {"prediction": predictions, "sample_ids": sample_ids}
    if fit.classes is not None:
        chances = blanked(fit.loss.probabilities(scores, fit.classes), ~is_kept)
        found |= {"probabilities": chances, "classes": fit.classes}
    return dict(found)
