"""Cross-validation of a path."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from slep._core.limits import MOST_SPLITS, lambda_count
from slep._core.types import Array, ArrayLike, MatrixLike
from slep._core.warnings import held, warn_caller
from slep._ext.core import arguments
from slep.selection.data import Data
from slep.selection.draws import Sampler, Split
from slep.selection.grid_end import FIRST_RATIO, decades_to_add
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

    @property
    def _cost(self) -> Array:
        return -self.mean if self.greater_is_better else self.mean

    def _sparsest_within(self, margin: float) -> int:
        cost = self._cost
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
    min_ratio: float | None = None,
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
        lambdas: Used as they stand in every fold. By default shares of each fold's own
            lambda_max: n_lambdas from 1 down to 0.01, and then more at the same spacing, until the
            score has turned or the fit explains 99.9% of the null deviance.
        min_ratio: End the n_lambdas shares here instead. If the least of given lambdas or shares
            scores best, there is a warning.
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
    n_lambdas = lambda_count(n_lambdas, "n_lambdas")
    grid = read_grid(lambdas, relative, n_lambdas, FIRST_RATIO if min_ratio is None else min_ratio)
    model = Model(data, penalty, *grid, class_weight, solver, options)
    folds = _read_folds(cv, data, data.read_groups(groups), random_state)
    weights = np.ones(data.m) if data.weights is None else data.weights
    shares = np.array([weights[test].sum() for _, test in folds])
    if not shares.any():
        raise ValueError("no fold of cv holds out a sample of positive weight")
    if not shares.all():
        folds, shares = [folds[int(i)] for i in np.flatnonzero(shares)], shares[shares > 0]
    scores = np.empty((len(folds), 0))

    def validated(lambdas: Array) -> CrossValidation:
        """The folds need only the lambdas that they have not yet scored."""
        nonlocal scores
        whole, results = replace(model, lambdas=lambdas), list[Any]()
        job = partial(_fold, whole, replace(model, lambdas=lambdas[scores.shape[1] :]), score)
        workers.run(job, chain([None], folds), len(folds) + 1, results.append)
        scores = np.hstack([scores, results[1:]])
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

    if lambdas is None and min_ratio is None and n_lambdas > 1:
        with _warning_once():
            return _until_turned(model, validated)
    result = validated(model.lambdas)
    if 0 < result.best_lambda == result.lambdas.min() < result.lambdas.max():
        warn_caller(
            "the least lambda of the given grid scores best, so a better model may lie below it; "
            "give a grid that goes lower, or none: the default goes on until the score turns"
        )
    return result


def _until_turned(model: Model, validated: Callable[[Array], CrossValidation]) -> CrossValidation:
    """Extend the default grid for as long as that may find a better model."""
    ratios, step = model.lambdas, model.lambdas[1]
    per_decade = -1 / math.log10(step)
    while True:
        result = validated(ratios)
        margin = result.standard_error[result.best_index]
        if not (decades := decades_to_add(model, result.path, result._cost, margin, per_decade)):
            return result
        more = np.arange(1, math.ceil(decades * per_decade) + 1)
        ratios = np.append(ratios, ratios[-1] * step**more)


@contextmanager
def _warning_once() -> Iterator[None]:
    """Each stretch of a grid may warn of the same thing. Only the last of each kind is shown."""
    waiting: list[tuple[str, type[Warning]]] = []
    token = held.set(waiting)
    try:
        yield
    finally:
        held.reset(token)
    for category, message in {category: message for message, category in waiting}.items():
        warn_caller(message, category)


def _fold(whole: Model, model: Model, score: Score, split: Split | None) -> Any:
    """A fold's scores under the model, or for None the whole path on all rows."""
    if split is None:
        return whole.fit(None)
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
        if hasattr(cv, "get_n_splits"):
            _check_split_count(cv.get_n_splits(A, y, groups), data.m)
        cv = cv.split(A, y, groups)
    elif cv is None or isinstance(cv, str):
        raise ValueError(f"cv is {cv!r:.60}; it must be a number of folds, a splitter or splits")
    elif not np.iterable(cv):
        return Sampler(data.strata, random_state, groups).folds(cv, "cv")
    splits = list(islice(cv, max(MOST_SPLITS, data.m) + 1))
    _check_split_count(len(splits), data.m)
    folds = [_read_split(split, data.m, groups) for split in splits]
    if not folds:
        raise ValueError("cv gives no folds; a generator of them can be used only once")
    return folds


def _check_split_count(count: int, m: int) -> None:
    if count > max(MOST_SPLITS, m):
        raise ValueError(
            f"cv gives {count:,} splits or more; the limit is {MOST_SPLITS:,}, or one per sample"
        )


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
