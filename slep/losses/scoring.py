"""Apply a measure to several responses or tasks, and to the response of new samples."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise

import numpy as np

from slep._core.labels import ABSENT, as_labels, places, quoted
from slep._core.types import Array, Indices, LabelArray
from slep.losses.classes import distinct_classes
from slep.losses.measures import Measure


def averaged(
    measure: Measure,
    targets: Array,
    predictors: Array,
    weights: Array,
    starts: Indices,
    joins_columns: bool,
    classes: Indices | None = None,
) -> Array:
    """One value per fit: the mean over tasks and responses, each by its weight.

    Task l has the rows starts[l] to starts[l + 1]. Those where the measure is NaN do not count.
    `classes` has each sample's class, if the columns of the targets set each against the rest.
    """
    m, values, shares = len(targets), [], []
    if joins_columns:
        columns = [(targets, predictors, weights)]
    else:
        targets = targets.reshape(m, -1)
        weights = np.broadcast_to(weights.reshape(m, -1), targets.shape)
        predictors = predictors.reshape(len(predictors), *targets.shape)
        if classes is not None and targets.shape[1] > 1 and measure.of_classes:
            return measure.of_classes(classes, predictors, weights.sum(axis=1))
        columns = list(zip(targets.T, np.moveaxis(predictors, 2, 0), weights.T, strict=True))
    for task in (slice(*ends) for ends in pairwise(starts)):
        for y, p, w in columns:
            if share := w[task].sum():
                value = measure.function(y[task], p[:, task], w[task] / share)
                if not (measure.needs and np.isnan(value).all()):
                    values.append(value)
                    shares.append(share)
    if not values:
        return np.full(len(predictors), np.nan)
    return np.average(values, axis=0, weights=shares)


def defined_scores(
    measures: Mapping[str, Measure],
    targets: Array,
    predictors: Array,
    weights: Array | None,
    tasks: Indices | None,
    joins_columns: bool,
    classes: Indices | None,
) -> dict[str, Array]:
    """`averaged` for each measure that has a value here. The tasks may come in any order."""
    m, scores = len(targets), {}
    tasks = np.zeros(m, np.intp) if tasks is None else tasks
    order, starts = np.argsort(tasks, kind="stable"), np.append(0, np.bincount(tasks).cumsum())
    samples = (
        targets[order],
        predictors[:, order],
        np.ones(m) if weights is None else weights[order],
    )
    classes = None if classes is None else classes[order]
    if not samples[2].any():
        raise ValueError("every sample_weight is zero; at least one must be above zero")
    for name, measure in measures.items():
        with suppress(ValueError):  # such as the AUC of one class
            scores[name] = averaged(measure, *samples, starts, joins_columns, classes)
    return {name: values for name, values in scores.items() if not np.isnan(values).all()}


def class_places(y: LabelArray, classes: LabelArray) -> Indices:
    """The place of each label among the classes of a fit."""
    labels = distinct_classes(y)
    found = places(as_labels(labels), as_labels(classes))
    if (found == ABSENT).any():
        raise ValueError(
            f"y holds {quoted(as_labels(labels[found == ABSENT]))}, but the classes of the fit are "
            f"{quoted(as_labels(classes))}"
        )
    return found[labels.searchsorted(y)]
