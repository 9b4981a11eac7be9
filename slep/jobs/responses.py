"""Choose the loss for a response, and say which class is which."""

from typing import Any

import numpy as np

from slep._core.levels import as_level
from slep._core.missing import missing_in
from slep._core.types import LabelArray
from slep.files import Data
from slep.files.messages import listed
from slep.jobs.result import Facts
from slep.jobs.survival import looks_like_survival
from slep.jobs.wording import phrase
from slep.losses import Cox, Logistic, Loss, Multinomial, Poisson, Squares
from slep.losses.classes import distinct_classes, indicators
from slep.selection.responses import ResponseKind, response_kind


def present(y: LabelArray) -> LabelArray:
    """A vector less its missing entries."""
    values = y[~missing_in(y)] if y.ndim == 1 else y
    return np.array(values.tolist()) if values.dtype == object else values


def refuse_survival(data: Data) -> None:
    """Where no loss is named."""
    if any(map(looks_like_survival, data.y if isinstance(data.y, list) else [data.y])):
        raise ValueError(
            phrase(
                f"the response {{}} looks like a time and a status; give $loss {Cox.name} for "
                f"survival, or $loss {Squares.name} if they are two numeric responses",
                listed(data.response_names),
            )
        )


def loss_for(data: Data) -> Loss:
    y = np.concatenate([np.ravel(task) for task in data.y]) if isinstance(data.y, list) else data.y
    y = present(y)
    kind = response_kind(y)
    if kind is ResponseKind.EITHER:
        counts = f"$loss {Poisson.name} if they are counts, " if y.min() >= 0 else ""
        raise ValueError(
            phrase(
                f"the response {{}} holds only the whole numbers {{}}; give $loss "
                f"{Multinomial.name} if they are classes, {counts}or $loss {Squares.name} if they "
                "are measurements",
                listed(data.response_names),
                listed(map(as_level, np.unique(y))),
            )
        )
    if kind is ResponseKind.QUANTITY:
        return Squares()
    is_many = y.ndim == 1 and len(distinct_classes(y)) > 2
    return Multinomial() if is_many else Logistic()


def refuse_words(data: Data) -> None:
    """Several columns may have words only for the sake of a status."""
    if isinstance(data.y, list) or data.y.ndim != 2 or data.y.dtype != object:
        return
    for name, column in zip(data.response_names, data.y.T, strict=False):
        if words := [entry for entry in column if isinstance(entry, str)]:
            raise ValueError(
                f"the response {name} holds {words[0]!r:.60}; with several responses, each must "
                "be numeric"
            )


def has_many_classes(data: Data, loss: Loss) -> bool:
    """Whether y names more than two classes, which fractions do not."""
    if isinstance(data.y, list) or data.y.ndim != 1:
        return False
    y = present(data.y)
    classes = distinct_classes(y)
    if len(classes) <= 2 or (classes.dtype.kind == "f" and (classes % 1).any()):
        return False
    sizes = np.bincount(classes.searchsorted(y))
    if lone := [as_level(label) for label in classes[sizes == 1]]:
        raise ValueError(
            f"the response {listed(data.response_names)} holds {listed(lone)} only once; under the "
            f"{loss.name} loss each class needs at least two samples"
        )
    return True


def to_signs(data: Data, many: bool) -> list[Any]:
    """Make y ±1: one column for two classes, or with `many` one per class. Gives the classes."""
    if isinstance(data.y, list) or data.y.ndim != 1:
        return []
    y, is_known = present(data.y), ~missing_in(data.y)
    classes = distinct_classes(y)
    names = [as_level(label) for label in classes.tolist()]
    if len(classes) < 2 or (len(classes) > 2 and not many):
        raise ValueError(
            f"the response {listed(data.response_names)} holds {listed(names)}; this logistic "
            "loss needs exactly two classes"
        )
    signs = np.where(indicators(y, classes), 1.0, -1.0)
    if many and len(classes) == 2:
        signs = np.column_stack([-signs, signs])
    data.y = np.full((len(is_known), *signs.shape[1:]), np.nan)
    data.y[is_known] = signs
    if many:
        data.response_names = names
    return _plain(classes).tolist()


def to_labels(data: Data) -> list[Any]:
    """Make whole numbers in y integers, as a file writes them. Gives the classes."""
    if isinstance(data.y, list) or data.y.ndim != 1:
        return []
    y, is_known = _plain(present(data.y)), ~missing_in(data.y)
    labels = np.empty(len(is_known), y.dtype if is_known.all() else object)
    labels[is_known], data.y = y, labels
    return distinct_classes(y).tolist()


def _plain(labels: LabelArray) -> LabelArray:
    is_whole = labels.dtype.kind == "f" and not (labels % 1).any() and (abs(labels) < 2**63).all()
    return labels.astype(np.int64) if is_whole else labels


def class_facts(classes: list[Any], many: bool) -> Facts:
    if many and classes:
        return {"classes": f"{listed(classes)}, each against the rest"}
    return {"classes": f"{classes[1]} (+1) against {classes[0]} (-1)"} if classes else {}
