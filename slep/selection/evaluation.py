"""How well a fitted model predicts new samples."""

from typing import Any

import numpy as np

from slep._core.samples import is_task_list, read_tasks
from slep._core.types import Array, LabelArray, MatrixLike, PerSample
from slep.solve import Fit, Path


def evaluate(
    model: Fit | Path,
    A: MatrixLike,
    y: PerSample,
    *,
    sample_weight: PerSample | None = None,
    offset: PerSample | None = None,
) -> dict[str, Any]:
    """Score a fitted model on new samples.

    Args:
        model: A `Fit` or a `Path`.
        A: The new samples, as in `Fit.predict`.
        y: Their true responses, as in `slep.fit`.
        sample_weight: The weight of each sample in the scores (default 1).
        offset: Their offsets, if the model was fitted with one.

    Returns:
        A dict from the name of each score to its value, or for a `Path` to an array with one value
        per fit. The scores are those that `cross_validate` offers for the model's loss, with the
        default one first. A score that these samples do not define is left out, such as the AUC if
        all are of one class.
    """
    predictors, has_tasks = model.decision(A, offset), is_task_list(A)
    shapes = list(map(_rows_of, A)) if has_tasks else _rows_of(A)
    tasks, _ = read_tasks(shapes, y, sample_weight, None, model.loss)
    weights = [np.ones(len(task.y)) if task.weights is None else task.weights for task in tasks]
    responses: LabelArray = np.concatenate([task.y for task in tasks])
    joined: Array = np.concatenate(predictors, axis=-1) if has_tasks else predictors
    scores = model.loss.evaluate(
        responses,
        joined if isinstance(model, Path) else joined[None],
        np.concatenate(weights),
        model.classes,
        np.arange(len(tasks)).repeat([len(task.y) for task in tasks]),
    )
    return scores if isinstance(model, Path) else {name: float(v[0]) for name, v in scores.items()}


def _rows_of(A: MatrixLike) -> MatrixLike:
    """A stand-in with A's rows and their labels. The model has read the columns that it needs."""
    zeros = np.zeros((np.shape(A)[0], 1))
    return type(A)(zeros, index=A.index) if hasattr(A, "iloc") else zeros
