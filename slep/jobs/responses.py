"""Choose the loss for a response, and say which class is which."""

import numpy as np

from slep.files import Data
from slep.files.messages import listed
from slep.jobs.inputs import label_text
from slep.jobs.result import Facts
from slep.jobs.wording import phrase
from slep.losses import Logistic, Loss, Squares
from slep.losses.classes import distinct_classes, indicators
from slep.selection.responses import ResponseKind, response_kind


def loss_for(data: Data) -> Loss:
    y = np.concatenate([np.ravel(task) for task in data.y]) if isinstance(data.y, list) else data.y
    kind = response_kind(y)
    if kind is ResponseKind.EITHER:
        raise ValueError(
            phrase(
                f"the response {{}} holds only the whole numbers {{}}; give $loss {Logistic.name} "
                f"if they are classes, or $loss {Squares.name} if they are a quantity",
                listed(data.response_names),
                listed(map(label_text, np.unique(y))),
            )
        )
    return Logistic() if kind is ResponseKind.CLASSES else Squares()


def has_many_classes(data: Data, loss: Loss) -> bool:
    """Whether y names more than two classes, which fractions do not."""
    if isinstance(data.y, list) or data.y.ndim != 1:
        return False
    classes = distinct_classes(data.y)
    if len(classes) <= 2 or (classes.dtype.kind == "f" and (classes % 1).any()):
        return False
    sizes = np.bincount(classes.searchsorted(data.y))
    if lone := [label_text(label) for label in classes[sizes == 1]]:
        raise ValueError(
            f"the response {listed(data.response_names)} holds {listed(lone)} only once; under the "
            f"{loss.name} loss each class needs at least two samples"
        )
    return True


def to_signs(data: Data, many: bool) -> Facts:
    """Make y ±1: one column for two classes, or with `many` one per class."""
    if isinstance(data.y, list) or data.y.ndim != 1:
        return {}
    classes = distinct_classes(data.y)
    names = [label_text(label) for label in classes]
    if len(classes) < 2 or (len(classes) > 2 and not many):
        raise ValueError(
            f"the response {listed(data.response_names)} holds {listed(names)}; this logistic "
            "loss needs exactly two classes"
        )
    data.y = np.where(indicators(data.y, classes), 1.0, -1.0)
    if not many:
        return {"classes": f"{names[1]} (+1) against {names[0]} (-1)"}
    if len(classes) == 2:
        data.y = np.column_stack([-data.y, data.y])
    data.response_names = names
    return {"classes": f"{listed(names)}, each against the rest"}
