"""The loss of a fit that was stored before fits kept theirs."""

from slep._core.types import LabelArray
from slep.losses.base import Loss
from slep.losses.logistic import Logistic
from slep.losses.squares import Squares


def loss_of_stored_fit(classes: LabelArray | None) -> Loss:
    """Such a fit used the logistic loss if it has classes, and else least squares."""
    return Squares() if classes is None else Logistic()
