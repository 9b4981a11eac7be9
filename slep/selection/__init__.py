"""Which lambda and which features: cross-validation, stability selection and Bolasso."""

from slep.selection.bounds import error_bound, q_for, threshold_for
from slep.selection.curve import CrossValidation
from slep.selection.evaluation import evaluate
from slep.selection.frequencies import Stability
from slep.selection.stability import stability_selection
from slep.selection.validation import cross_validate

__all__ = [
    "CrossValidation",
    "Stability",
    "cross_validate",
    "error_bound",
    "evaluate",
    "q_for",
    "stability_selection",
    "threshold_for",
]
