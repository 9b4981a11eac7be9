"""Estimators at one weight of the penalty."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from slep._core.coding import has_words
from slep._core.types import ArrayLike, MatrixLike
from slep._ext.core.arguments import nonnegative
from slep.estimators.fitted import Linear
from slep.estimators.kinds import Classifier, CoxRegressor, PoissonRegressor, Regressor
from slep.losses import as_loss
from slep.penalties import Penalty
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
        """Fit the model.

        Args:
            X: The data, with one row per sample: an array, a data frame or a sparse matrix.
            y: The response of each sample.
            sample_weight: The weight of each sample (default 1).
            offset: A known term that is added to each linear predictor (default none). Predictions
                then need an offset too.

        Returns:
            The estimator itself.
        """
        options = self._read_for_fit(X, y, sample_weight, offset)
        A, y, weights, penalty, class_weight, solver = map(
            options.pop, ("A", "y", "sample_weight", "penalty", "class_weight", "solver")
        )
        alphas, on_missing = np.array([nonnegative(self.alpha, "alpha")]), options.pop("on_missing")
        is_plain = class_weight is None and on_missing == "error" and not has_words(A)
        if is_plain and isinstance(penalty, Penalty):  # there is nothing to learn from the rows
            options |= {"sample_weight": weights, "relative": self.relative, "progress": False}
            fit = solver(A, y, penalty, alphas, rows=None, **options)[0]
        else:
            pool = SamplePool(A, y, as_loss(self.loss_), weights, on_missing, options.pop("offset"))
            fitter = PathFitter(pool, penalty, alphas, self.relative, class_weight, solver, options)
            fit = fitter.fit(None)[0]
        self._keep(fit)
        self.alpha_ = fit.lam
        return self


@dataclass(eq=False, repr=False)
class SparseRegressor(Regressor, _AtOneAlpha):
    """Linear regression with any penalty, as a scikit-learn estimator.

    The coefficients w and the intercept c minimise

        ‖X·w + c - y‖² / (2·n_samples) + alpha·Ω(w) + ½·ridge·‖w‖²

    With the default penalty this is the problem of scikit-learn's Lasso. The loss is a mean here,
    so alpha equals the lam of `slep.fit` divided by n_samples. y may have several columns.

    Args:
        penalty: Ω, an instance from `slep.penalties` (default `L1()`). Or a function that builds
            one from the training X and y.
        alpha: The weight of the penalty, at least 0 (default 0.01).
        loss: "squares" (the default), "huber", or another loss for a numeric response from
            `slep.losses`. Each is averaged over the samples.
        relative: Whether alpha is a fraction of the smallest weight at which no feature is selected
            (default False).
        ridge: The weight of the ridge term (default 0). With `L1` it gives the elastic net.
        fit_intercept: Whether to fit c, which is never penalised (default True).
        standardize: Whether the penalty acts as if each column had variance 1 (default False).
            `coef_` is always in the units of X.
        positive: Whether to keep every coefficient at or above 0 (default False).
        unpenalized: The names or the indices of the columns that Ω does not act on (default none).
        on_missing: "error" (the default), "drop" or "impute", as in `slep.fit`.
        tol: The solver stops when the duality gap is at most tol times the objective (default
            1e-8).
        max_iter: The limit on the solver's passes (default 100,000).

    Attributes:
        coef_: The coefficients, with one row per response if y is a matrix. A categorical column
            has one coefficient per level.
        intercept_: The intercept, or one per response.
        fit_: The same model as a `slep.Fit`, which has `feature_names`, `to_frame` and `save`.
        alpha_: The weight that was used, also if alpha is a fraction.
        dual_gap_: The duality gap. The objective exceeds its minimum by no more than this.
        n_iter_: The number of passes that the solver made.
    """


@dataclass(eq=False, repr=False)
class SparseClassifier(Classifier, _AtOneAlpha):
    """Logistic regression with any penalty, as a scikit-learn classifier.

    The coefficients w and the intercept minimise

        mean logistic loss + alpha·Ω(w) + ½·ridge·‖w‖²

    With more than two classes, `coef_` has one row per class. The penalty `Group()` then selects
    the same features for all classes.

    The arguments and attributes that are not listed here are those of `SparseRegressor`.

    Args:
        loss: By default "logistic" for two classes, and "multinomial" for more. With more than two,
            "logistic" sets each class against the rest, and averages the loss over both samples and
            classes.
        class_weight: "balanced", which gives every class the same total weight, or a dict from
            classes to weights (default none).

    Attributes:
        classes_: The labels of y, in ascending order.
        loss_: The loss that was used.
    """


@dataclass(eq=False, repr=False)
class SparsePoissonRegressor(PoissonRegressor, _AtOneAlpha):
    """Poisson regression of counts with any penalty, as a scikit-learn estimator.

    The expected count is exp(X·w + c + offset), where w and c minimise

        half the mean Poisson deviance + alpha·Ω(w) + ½·ridge·‖w‖²

    If the samples have different exposures, such as times at risk, give the logarithms of those as
    the offset of `fit`, `predict` and `score`.

    The arguments and attributes are those of `SparseRegressor`, without loss.
    """


@dataclass(eq=False, repr=False)
class SparseCoxRegressor(CoxRegressor, _AtOneAlpha):
    """Cox regression of survival times with any penalty, as a scikit-learn estimator.

    The coefficients w minimise

        -log partial likelihood / n_samples + alpha·Ω(w) + ½·ridge·‖w‖²

    y has the columns time and event, and optionally a third column of strata, as `slep.losses.Cox`
    describes. It may also be a structured array of a boolean and a time, as in scikit-survival.

    The other arguments and the attributes are those of `SparseRegressor`, without loss and
    fit_intercept.

    Args:
        ties: The rule for events at the same time: "efron" (the default) or "breslow".
    """
