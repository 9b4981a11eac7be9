"""The names that a fit keeps of its responses, and those that it is given later."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from slep._core.coding import Coding
from slep._core.features import Features
from slep._core.labels import as_labels, label_array, quoted
from slep._core.types import LabelArray
from slep.losses import Loss

Names: TypeAlias = tuple[Hashable, ...] | None


def response_names_of(y: Any, has_tasks: bool = False) -> Names:
    """The name of a Series or the columns of a frame; for tasks, that of each or the one shared."""
    if type(y) is np.ndarray:
        return None
    if has_tasks:
        names = [(response_names_of(task) or (None,))[0] for task in y]
        return None if None in names else tuple(names[:1] if len(set(names)) == 1 else names)
    # A Series gives its entries as attributes too, so one may be called "columns".
    if len(getattr(y, "shape", ())) == 2:
        return tuple(as_labels(y.columns)) if hasattr(y, "columns") else None
    name = getattr(y, "name", None)
    return None if name is None or not str(name) else tuple(as_labels([name]))


def read_names(given: Any, name: str, counts: set[int]) -> tuple[Hashable, ...]:
    names = as_labels([given] if isinstance(given, str) or not np.iterable(given) else given)
    if len(names) not in counts:
        wanted = " or ".join(map(str, sorted(counts)))
        raise ValueError(f"{name} has {len(names)} entries, but the fit needs {wanted}")
    if odd := [label for label in names if not isinstance(label, Hashable)]:
        raise ValueError(f"{name} holds {quoted(odd, 1)}; each name must be text or a number")
    return tuple(names)


def class_counts(loss: Loss, k: int) -> set[int]:
    """How many classes a model with k columns of coefficients can have."""
    return {k} if loss.joins_columns else {2, max(k, 2)}


def read_classes(given: Any, counts: set[int]) -> LabelArray:
    labels = read_names(given, "classes", counts)
    if len(set(labels)) < len(labels):
        raise ValueError(f"classes is {quoted(labels)}; they must all differ")
    return np.array(label_array(given, "classes"))


def renamed(features: Features | None, given: Any, n: int) -> Features:
    """These features, of which there are n, with other names for their columns."""
    if features is not None and type(features) not in (Features, Coding):
        raise ValueError(
            "the features are markers, which keep the names that they were fitted with"
        )
    count = len(features.columns) if isinstance(features, Coding) else n
    columns = np.fromiter(read_names(given, "features", {count}), object)
    if not isinstance(features, Coding):
        return Features(columns)
    return replace(features, names=Coding.of(columns, features.levels).names, columns=columns)
