"""Cross-validation of a path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from slep._ext import arguments
from slep._types import Array, ArrayLike, MatrixLike
from slep.selection.data import Data
from slep.selection.draws import Sampler, Split
from slep.selection.model import Model
from slep.selection.scores import Score, read_score
from slep.selection.workers import Workers
from slep.solve import Fit, Path, path
from slep.solve.functions import read_grid


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """The held-out scores of a path, and the fits that they choose.

    Attributes:
        path: The fits on all rows.
        scores: One row a fold and one column a lambda.
        mean, standard_error: Over the folds, each weighted by its held-out samples.
        scoring, greater_is_better: The name of the score, and its direction.
        folds: The (train, test) rows of each fold that holds out some weight.
        feature_names: The columns of a DataFrame, or None.
    """

    path: Path
    scores: Array
    mean: Array
    standard_error: Array
    scoring: str
    greater_is_better: bool
    folds: Sequence[Split] = field(repr=False)
    feature_names: Any = None

    @property
    def lambdas(self) -> Array:
        """On all rows. If they are relative, each fold used the same `ratios` instead."""
        return self.path.lambdas

    @property
    def ratios(self) -> Array:
        """The lambdas as shares of lambda_max."""
        return self.lambdas / (self.path.lambda_max or 1)

    @property
    def best_index(self) -> int:
        """Where the mean score is best; of equals, the greatest lambda."""
        return self._sparsest_within(0)

    @property
    def one_se_index(self) -> int:
        """The greatest lambda whose mean score is within one standard error of the best."""
        return self._sparsest_within(self.standard_error[self.best_index])

    def _sparsest_within(self, margin: float) -> int:
        cost = -self.mean if self.greater_is_better else self.mean
        least = cost.min()
        # Means that differ by rounding alone are equal.
        good = np.flatnonzero(cost <= least + margin + 1e-14 * abs(least))
        return int(good[np.argmax(self.lambdas[good])])

    @property
    def best_lambda(self) -> float:
        return float(self.lambdas[self.best_index])

    @property
    def one_se_lambda(self) -> float:
        return float(self.lambdas[self.one_se_index])

    @property
    def best(self) -> Fit:
        """The fit on all rows at `best_lambda`."""
        return self.path[self.best_index]

    @property
    def one_se(self) -> Fit:
        """The fit on all rows at `one_se_lambda`."""
        return self.path[self.one_se_index]

    @property
    def n_features(self) -> Any:
        """How many features each fit on all rows uses."""
        return np.array([len(fit.support) for fit in self.path])

    def selected(self, rule: str = "best") -> dict[Any, Any]:
        """The non-zero coefficients of the "best" or "one_se" fit, by name or else by index."""
        check_choice(rule)
        fit = getattr(self, rule)
        names = fit.support if self.feature_names is None else self.feature_names[fit.support]
        return dict(zip(names.tolist(), fit.coef[fit.support].tolist(), strict=True))

    def to_frame(self) -> Any:
        """A pandas DataFrame with one row a lambda."""
        import pandas

        columns = {"lambda": self.lambdas, "ratio": self.ratios, "n_features": self.n_features}
        scores = {"mean": self.mean, "standard_error": self.standard_error}
        return pandas.DataFrame(columns | scores)

    def __repr__(self) -> str:
        best = self.best_index
        return (
            f"<CrossValidation in {len(self.scores)} folds: {self.scoring} {self.mean[best]:.4g} "
            f"± {self.standard_error[best]:.2g} at best_lambda {self.best_lambda:.4g} "
            f"({len(self.best.support)} features), one_se_lambda {self.one_se_lambda:.4g} "
            f"({len(self.one_se.support)} features)>"
        )


def check_choice(rule: str) -> None:
    if rule not in ("best", "one_se"):
        raise ValueError(f'rule is {rule!r:.60}; it must be "best" or "one_se"')


def cross_validate(
    A: MatrixLike,
    y: Any,
    penalty: Any,
    lambdas: ArrayLike | None = None,
    loss: str = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    cv: Any = 10,
    groups: Any = None,
    scoring: Any = None,
    greater_is_better: bool | None = None,
    relative: bool = False,
    n_lambdas: int = 100,
    min_ratio: float = 0.01,
    sample_weight: Any = None,
    class_weight: Any = None,
    solver: Callable[..., Path] = path,
    random_state: Any = None,
    n_jobs: int | None = -1,
    progress: bool | None = None,
    **options: Any,
) -> CrossValidation:
    """Choose lambda by how well each fold is predicted from the others.

    A fold's model learns nothing from its held-out rows: centring, scaling, lambda_max, class
    weights and a penalty made by a function all come from its training rows.

    Args:
        A, y, loss, intercept, tol: As in `path`. A DataFrame names the features.
        penalty: From slep.penalties, or a function that makes one from the training A and y.
        lambdas: Used as they stand in every fold. By default n_lambdas shares, from 1 down to
            min_ratio, of each fold's own lambda_max.
        cv: A number of random folds, stratified by task and class; a scikit-learn splitter; or
            (train, test) pairs of rows. The rows of several tasks are numbered in one run.
        groups: One label a sample. Samples that share a label are never on both sides of a fold.
        scoring: "mse" (the default), "rmse", "mae" or "r2"; for the logistic loss "log_loss" (the
            default), "deviance", "brier", "error", "accuracy", "balanced_accuracy" or "auc". Or a
            function of (y, prediction), and of sample_weight if that is given; its predictions of
            labels are log odds.
        greater_is_better: The direction of such a function. It has no default.
        relative: Whether lambdas are shares of each fold's own lambda_max.
        sample_weight: One a sample, or one an entry of y. It weighs both the fits and the scores.
        class_weight: "balanced", or a dict from labels to weights. It weighs the fits only.
        solver: A function to call in place of `path`, with its arguments, rows among them, and the
            penalty as given. If the result has a method held_out(rows), that gives the
            predictions, with one row a fit.
        random_state: A seed or a NumPy generator. It fixes the result on any number of workers.
        n_jobs: The number of threads, or -1 for one a core. joblib.parallel_config can send the
            work elsewhere, such as to a Dask cluster.
        progress: Whether to show a bar. By default one appears after a second, on a terminal or in
            a notebook.
        options: Others of `path`, such as standardize, ridge and nonnegative.

    Returns:
        A CrossValidation, with best_lambda and one_se_lambda and their fits best and one_se.
    """
    workers = Workers("cross_validate", n_jobs, progress)
    score = read_score(scoring, greater_is_better, loss == "logistic")
    data = Data(A, y, loss == "logistic", sample_weight)
    options |= {"loss": loss, "intercept": intercept, "tol": tol}
    grid = read_grid(lambdas, relative, n_lambdas, min_ratio)
    model = Model(data, penalty, *grid, class_weight, solver, options)
    folds = _read_folds(cv, data, data.read_groups(groups), random_state)
    weights = np.ones(data.m) if data.weights is None else data.weights
    shares = np.array([weights[test].sum() for _, test in folds])
    if not shares.any():
        raise ValueError("no fold of cv holds out a sample of positive weight")
    if not shares.all():
        folds, shares = [folds[int(i)] for i in np.flatnonzero(shares)], shares[shares > 0]
    results: list[Any] = []
    workers.run(partial(_fold, model, score), chain([None], folds), len(folds) + 1, results.append)
    scores = np.array(results[1:])
    if not np.isfinite(scores).all():
        raise ValueError(f"scoring {score.name} gave NaN or Inf in a fold; it must be finite")
    return CrossValidation(
        results[0],
        scores,
        *_mean_and_error(scores, shares / shares.sum()),
        score.name,
        score.greater_is_better,
        folds,
        data.feature_names,
    )


def _fold(model: Model, score: Score, split: Split | None) -> Any:
    """A fold's scores, or for None the path on all rows."""
    if split is None:
        return model.fit(None)
    train, test = split
    return score(model.data, test, model.fit(train))


def _mean_and_error(scores: Array, shares: Array) -> tuple[Array, Array]:
    mean = shares @ scores
    # hypot, since the squares of squared errors may overflow.
    spread = np.hypot.reduce((scores - mean) * np.sqrt(shares)[:, None], axis=0, initial=0)
    return mean, spread / np.sqrt(max(len(scores) - 1, 1))


def _read_folds(cv: Any, data: Data, groups: Any, random_state: Any) -> Sequence[Split]:
    if hasattr(cv, "split") and not isinstance(cv, str):
        A = np.empty((data.m, 1)) if data.has_tasks else data.A
        y = data.y if data.y.ndim == 1 or data.classes is None else data.classes
        cv = cv.split(A, y, groups)
    elif cv is None or isinstance(cv, str):
        raise ValueError(f"cv is {cv!r:.60}; it must be a number of folds, a splitter or splits")
    elif not np.iterable(cv):
        return Sampler(data.strata, random_state, groups).folds(cv, "cv")
    folds = [_read_split(split, data.m, groups) for split in cv]
    if not folds:
        raise ValueError("cv gives no folds; a generator of them can be used only once")
    return folds


def _read_split(split: Any, m: int, groups: Any) -> Split:
    if not hasattr(split, "__len__") or len(split) != 2:
        raise ValueError(
            f"cv holds {split!r:.60}; it must hold (train, test) pairs of rows. For one fold "
            "label a sample use sklearn.model_selection.PredefinedSplit"
        )
    train, test = (
        np.flatnonzero(arguments.vector(rows, "a mask in cv", m, "sample"))
        if np.asarray(rows).dtype == bool
        else np.sort(arguments.indices(rows, "cv", 0, m - 1))
        for rows in split
    )
    if np.isin(test, train).any():
        raise ValueError("cv has a fold that trains on a row that it holds out")
    if groups is not None and np.isin(groups[test], groups[train]).any():
        raise ValueError(
            "cv puts one of the groups on both sides of a fold; give a number of folds, or a "
            "splitter that reads groups, such as GroupKFold"
        )
    return train, test
