"""Choose lambda by cross-validation or BIC, and choose features by stability selection."""

from slep.selection.bounds import error_bound, q_for, threshold_for
from slep.selection.criteria import select_by_bic
from slep.selection.criterion_curve import CriterionCurve
from slep.selection.curve import CrossValidation
from slep.selection.evaluation import evaluate
from slep.selection.frequencies import Stability
from slep.selection.stability import stability_selection
from slep.selection.validation import cross_validate

__all__ = [
    "CriterionCurve",
    "CrossValidation",
    "Stability",
    "cross_validate",
    "error_bound",
    "evaluate",
    "q_for",
    "select_by_bic",
    "stability_selection",
    "threshold_for",
]
