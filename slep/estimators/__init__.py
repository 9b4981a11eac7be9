"""The certified solver and its selection routines as scikit-learn estimators."""

from slep._core.extras import require

require("sklearn", "estimators")

from slep.estimators.linear import (  # noqa: E402
    SparseClassifier,
    SparseCoxRegressor,
    SparsePoissonRegressor,
    SparseRegressor,
)
from slep.estimators.selector import StabilitySelector  # noqa: E402
from slep.estimators.validated import (  # noqa: E402
    SparseClassifierCV,
    SparseCoxRegressorCV,
    SparsePoissonRegressorCV,
    SparseRegressorCV,
)

__all__ = [
    "SparseClassifier",
    "SparseClassifierCV",
    "SparseCoxRegressor",
    "SparseCoxRegressorCV",
    "SparsePoissonRegressor",
    "SparsePoissonRegressorCV",
    "SparseRegressor",
    "SparseRegressorCV",
    "StabilitySelector",
]
