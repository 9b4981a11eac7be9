"""From a model file to a Fit."""

import os
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import partial

import numpy as np

from slep._core.drafts import FilePath
from slep._core.types import LabelArray
from slep.losses import BY_NAME, RESERVED_NAMES, Loss, Multinomial
from slep.saved.baseline import read_baseline
from slep.saved.columns import SavedColumns, texts
from slep.saved.entries import Entry
from slep.solve import Fit
from slep.solve.naming import class_counts
from slep.solve.saving import (
    CLASS_TYPES,
    FORMAT,
    MOST_BYTES,
    MOST_COEFFICIENTS,
    VERSION,
    check_size,
)
from slep.solve.uncertified import RelaxedFit, StationaryFit


def load(path: FilePath) -> Fit:
    """Read a model that `Fit.save` wrote.

    The file holds only data, so loading it runs no code from it.

    Args:
        path: The name of the file.

    Returns:
        A `Fit` with the same coefficients and predictions as the saved one.

    Raises:
        ValueError: If the file is not a model of slep, is damaged, or needs a newer version of
            slep.
    """
    try:
        return _fit(_document(path))
    except ValueError as error:
        raise ValueError(f"{path} cannot be loaded as a model: {error}") from None


def _document(path: FilePath) -> Entry:
    with open(os.fspath(path), "rb") as file:
        start = file.read(1024)
        if not start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
            raise ValueError("it is not the JSON that Fit.save writes" if start else "it is empty")
        if (size := os.fstat(file.fileno()).st_size) > MOST_BYTES:
            raise ValueError(f"it has {size:,} bytes, and the limit is {MOST_BYTES:,}")
        document = Entry.parsed(start + file.read())
    if document.value.get("format") != FORMAT:
        raise ValueError(f'it is JSON, but its "format" is not "{FORMAT}"')
    if (version := document["version"].integer(1, sys.maxsize)) > VERSION:
        raise ValueError(
            f"it has version {version} of the format, and this slep reads up to version "
            f"{VERSION}; install a newer slep"
        )
    return Entry({"offset": None, "baseline": None} | document.value) if version == 1 else document


def _fit(document: Entry) -> Fit:
    shape = [size.integer(1, MOST_COEFFICIENTS) for size in document["shape"].entries(1, 2)]
    n, k = [*shape, 1][:2]
    check_size(n, k)
    intercept, loss = document["intercept"].numbers(k), _loss(document["loss"])
    classes = _classes(document["classes"], loss, k)
    responses, tasks, solution = (document[key] for key in ("responses", "tasks", "solution"))
    baseline, offset = read_baseline(document["baseline"], loss, k), document["offset"]
    # Of tasks' tables a Cox fit knows only the names of the times.
    name_counts = [1, k] if baseline is None else [1, k, baseline.n_columns]
    if isinstance(loss, Multinomial) and k < 2:
        raise document["shape"].fault("the number of features and of 2 or more classes")
    columns = SavedColumns(document, n, k)
    coef = columns.coef()
    # Without this count, a file that has lost a line could still be a model.
    if (count := np.count_nonzero(coef)) != document["n_nonzero"].integer(0, n * k):
        raise document["n_nonzero"].fault(f"{count}, the number of coefficients that are not 0")
    fit = _kind(solution)(
        coef=coef.reshape(shape),
        intercept=intercept if len(shape) == 2 else float(intercept[0]),
        lam=solution["lambda"].number(),
        objective=solution["objective"].number_or_nan(),
        gap=solution["gap"].number_or_nan(),
        converged=solution["converged"].flag(),
        iterations=solution["iterations"].integer(0, sys.maxsize),
        classes=classes,
        loss=loss,
        response_names=None if responses.is_null else responses.names(*name_counts),
        task_labels=None if tasks.is_null else tasks.names(k),
        task_column=document["task_column"].name(),
        has_offset=not offset.is_null,
        offset_column=None if offset.is_null else offset["column"].name(),
        baseline=baseline,
        groups=columns.groups(document["groups"]),
        features=columns.features(),
    )
    if fit.lam < 0:
        raise solution["lambda"].fault("at least 0")
    if intercept.any() and not loss.has_intercept:
        raise document["intercept"].fault(f"all 0 under the {loss.name} loss")
    if fit.has_class_columns and len(fit.features) > 1:
        raise ValueError("its columns have other means or values for one class than for another")
    return fit


def _kind(solution: Entry) -> Callable[..., Fit]:
    if "residual" in solution:
        return partial(StationaryFit, residual=solution["residual"].number_or_nan())
    if "gamma" not in solution:
        return Fit
    if not 0 <= (gamma := solution["gamma"].number()) <= 1:
        raise solution["gamma"].fault("from 0 to 1")
    if (ridge := solution["added_ridge"].number()) < 0:
        raise solution["added_ridge"].fault("at least 0")
    return partial(RelaxedFit, gamma=gamma, added_ridge=ridge)


def _loss(entry: Entry) -> Loss:
    kind = BY_NAME[entry["name"].choice(RESERVED_NAMES)]
    readers = {str: Entry.text, float: Entry.number}
    values = {own.name: readers[type(own.default)](entry[own.name]) for own in fields(kind)}
    try:
        return kind(**values)
    except ValueError as error:
        raise ValueError(f"{entry.place}.{error}") from None


def _classes(entry: Entry, loss: Loss, k: int) -> LabelArray | None:
    if not loss.has_classes:
        if not entry.is_null:
            raise entry.fault(f"null under the {loss.name} loss")
        return None
    kind, listed = entry["type"].choice(CLASS_TYPES), entry["values"]
    values = listed.names(*class_counts(loss, k))
    listed.check_distinct(values)
    if kind == "object":
        return np.fromiter(values, object)
    if kind == "text":
        return texts(listed.entries(), np.arange(len(values)), len(values))
    try:
        with np.errstate(over="ignore"):
            classes = np.array(values, object).astype(kind)
        if classes.tolist() == list(values):
            return classes
    except (OverflowError, TypeError, ValueError):
        pass
    raise ValueError(f"{listed.place} are not all of the type {kind}")
