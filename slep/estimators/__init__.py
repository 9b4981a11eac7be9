"""The certified solver and its selection routines as scikit-learn estimators."""

from slep._core.extras import require

require("sklearn", "estimators")

from slep.estimators.linear import SparseClassifier, SparseRegressor  # noqa: E402
from slep.estimators.selector import StabilitySelector  # noqa: E402
from slep.estimators.validated import SparseClassifierCV, SparseRegressorCV  # noqa: E402

__all__ = [
    "SparseClassifier",
    "SparseClassifierCV",
    "SparseRegressor",
    "SparseRegressorCV",
    "StabilitySelector",
]
