"""Estimators at one weight of the penalty."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from slep._core.types import ArrayLike, MatrixLike
from slep._ext.core.arguments import nonnegative
from slep.estimators.fitted import Linear
from slep.estimators.kinds import Classifier, CoxRegressor, PoissonRegressor, Regressor
from slep.losses import as_loss
from slep.selection.fitter import PathFitter
from slep.selection.pool import SamplePool


@dataclass(eq=False, repr=False)
class _AtOneAlpha(Linear):
    alpha: float = 0.01
    _: KW_ONLY
    relative: bool = False

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Any:
        """Solve to a duality gap of tol times the objective, and return the estimator.

        An offset is a known term of each linear predictor. Predictions then need one too.
        """
        options = self._read_for_fit(X, y, sample_weight, offset)
        A, y, weights, penalty, class_weight, solver = map(
            options.pop, ("A", "y", "sample_weight", "penalty", "class_weight", "solver")
        )
        pool = SamplePool(
            A, y, as_loss(self.loss_), weights, *map(options.pop, ("on_missing", "offset"))
        )
        alphas = np.array([nonnegative(self.alpha, "alpha")])
        fitter = PathFitter(pool, penalty, alphas, self.relative, class_weight, solver, options)
        fit = fitter.fit(None)[0]
        self._keep(fit)
        self.alpha_ = fit.lam
        return self


@dataclass(eq=False, repr=False)
class SparseRegressor(Regressor, _AtOneAlpha):
    """Least squares with any penalty. With the default one it is scikit-learn's Lasso.

        ‖Xw + c - y‖² / (2·n_samples) + alpha·Ω(w) + ½·ridge·‖w‖²

    Args:
        penalty: Ω, from slep.penalties, or a function that makes one from the training X and y. By
            default L1(). A matrix y gives each feature a row of coefficients.
        alpha: Its weight, at least 0.
        loss: From slep.losses, or the short name of one, in place of the squares. Its sum is
            divided by n_samples too.
        relative: Whether alpha is a share of the least weight that leaves no feature.
        ridge: The weight of a ridge, as in the elastic net.
        fit_intercept: Whether to fit c, which is never penalised.
        standardize: Whether the penalty acts on columns of unit variance. coef_ keeps X's scale.
        positive: Whether to keep every coefficient at or above 0.
        unpenalized: The names or places of columns that the penalty leaves alone.
        on_missing: "error", "drop" or "impute", as in slep.fit.
        tol: The duality gap to reach, as a share of the objective.
        max_iter: The most passes over the working set.

    Attributes:
        coef_, intercept_: With one row, and one entry, a response if y is a matrix. A categorical
            column has one coefficient per level.
        feature_importances_: The norm of the coefficients of each column of X.
        fit_: The same as a slep.Fit, which has the coefficients' names, to_frame and save.
        alpha_: The weight used, also if alpha is relative.
        dual_gap_: How far the objective can be above its minimum.
        n_iter_: The passes over the working set.
    """


@dataclass(eq=False, repr=False)
class SparseClassifier(Classifier, _AtOneAlpha):
    """Logistic regression with any penalty.

        mean logistic loss + alpha·Ω(w) + ½·ridge·‖w‖²

    More than two classes get the multinomial loss, and one row of coef_ each. With Group() as the
    penalty they share their features.

    Args:
        loss: A loss for classes from slep.losses, or its short name. "logistic" sets each of more
            than two classes against the rest, in one problem whose mean runs over samples and
            classes.
        class_weight: "balanced", or a dict from classes to weights.

    The other arguments and the attributes are those of SparseRegressor, with classes_, and loss_
    for the loss that was used.
    """


@dataclass(eq=False, repr=False)
class SparsePoissonRegressor(PoissonRegressor, _AtOneAlpha):
    """Poisson regression of counts, with any penalty.

        half the mean deviance + alpha·Ω(w) + ½·ridge·‖w‖²

    For unequal exposures, give their logarithms as the offset of fit, predict and score. The
    arguments, without loss, and the attributes are those of SparseRegressor.
    """


@dataclass(eq=False, repr=False)
class SparseCoxRegressor(CoxRegressor, _AtOneAlpha):
    """Cox regression of survival times, with any penalty.

        -log partial likelihood / n_samples + alpha·Ω(w) + ½·ridge·‖w‖²

    y has the columns time and event, and optionally a third of strata. Or it is a structured array
    of a boolean and a time, as in scikit-survival.

    Args:
        ties: The rule for events at the same time: "efron" or "breslow".

    The other arguments, without loss and fit_intercept, and the attributes are those of
    SparseRegressor. event_times_ has the times at which the survival curves step down.
    """
