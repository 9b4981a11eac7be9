"""fit, path and lambda_max."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from slep._core.features import names_in
from slep._core.labels import Keyed, Labels, as_labels, places, unzipped
from slep._core.limits import lambda_count
from slep._core.types import Array, ArrayLike, LabelArray, MatrixLike, PerSample
from slep._ext.core import arguments
from slep._ext.core.small import extent
from slep.losses import LossLike
from slep.penalties import Penalty
from slep.penalties.columns import Unpenalized
from slep.penalties.less_bias import AdaptiveL1, FoldedConcave, Relaxed
from slep.penalties.staged import as_given
from slep.solve.adaptive import AdaptiveProblem
from slep.solve.concave import ConcaveProblem
from slep.solve.problem import Problem
from slep.solve.progress import Progress, checked_progress
from slep.solve.relaxed import RelaxedProblem
from slep.solve.results import Fit, Path

_STAGED = (AdaptiveL1, AdaptiveProblem), (Relaxed, RelaxedProblem), (FoldedConcave, ConcaveProblem)


def fit(
    A: MatrixLike,
    y: PerSample,
    penalty: Penalty,
    lam: float,
    loss: LossLike = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    relative: bool = False,
    ridge: float = 0.0,
    nonnegative: bool = False,
    standardize: bool = False,
    sample_weight: PerSample | None = None,
    offset: PerSample | None = None,
    rows: PerSample | None = None,
    unpenalized: Unpenalized = None,
    on_missing: str = "error",
    start: Fit | ArrayLike | None = None,
    screening: bool = True,
    max_iter: int = 100_000,
) -> Fit:
    """Fit a penalised linear model, and prove with a duality gap that it is the minimiser.

    The coefficients x and the intercept c minimise

        loss(A·x + c, y) + lam·Ω(x) + ½·ridge·‖x‖²

    where Ω is the penalty. With sample weights w, the two most common losses are

        squares:   ½·Σ_i w_i·(a_i·x + c - y_i)²
        logistic:  Σ_i w_i·log(1 + exp(-y_i·(a_i·x + c))) / Σ_i w_i,  with y_i = ±1

    The squares are summed, not averaged: for m samples, lam is m times the alpha of scikit-learn's
    Lasso. With several responses or tasks, the sums run over all of them. A task is a response that
    has its own samples. `slep.losses` gives the other formulas.

    Args:
        A: The data, with one row per sample and one column per feature. It may be an array, a data
            frame of pandas or polars, a SciPy sparse matrix or a LinearOperator. For several tasks,
            give a list of matrices with the same features. The fit keeps the names of the columns,
            and finds them by name in new data. A column of text or categories gets one coefficient
            per level, and its levels are selected together.
        y: The response: a vector with one value per sample, a matrix with one column per response,
            or a list with one vector per task. The logistic loss takes any two labels, and the
            greater one counts as +1. The multinomial loss takes any labels. The Cox loss takes the
            columns time and event, and optionally a third column of strata.
        penalty: Ω, an instance from `slep.penalties`, such as `slep.penalties.L1()` for the lasso.
        lam: The weight of the penalty, at least 0. A larger one gives a sparser model.
            `cross_validate` can choose it.
        loss: "squares" (the default), "huber", "logistic", "multinomial", "poisson", "cox", or an
            instance from `slep.losses`.
        intercept: Whether to fit c (default True). Each response or task has its own, and it is
            never penalised. The Cox loss has none.
        tol: The solver stops when the duality gap is at most tol times the objective (default
            1e-6). If it cannot get there, it gives a `ConvergenceWarning`.
        relative: Whether lam is a fraction of `lambda_max` (default False). Then lam=1 selects no
            penalised feature, whatever the units of the data.
        ridge: The weight of the ridge term (default 0). With `L1` it gives the elastic net.
        nonnegative: Whether to keep every coefficient at or above 0 (default False).
        standardize: Whether the penalty and the ridge act as if each column had variance 1 (default
            False). Use it if the columns have different units. Without an intercept, each column
            gets a mean square of 1 instead. The returned coefficients are always in the units of A.
        sample_weight: The weights w, one per sample and at least 0 (default 1). For tasks, give a
            list of vectors. If y is a matrix, there may be one weight per entry of y, such as 0 for
            an entry that is missing.
        offset: A known term that is added to A·x + c, such as the logarithm of the exposure under
            the Poisson loss (default none). Give one value per sample, or one column per response
            or class; for tasks, give a list. Predictions then need an offset too.
        rows: The samples to use (default all), as a boolean mask or as indices, which may repeat.
            For tasks, give a list of those. Unlike A[rows], this does not copy a large A.
        unpenalized: The names or the indices of the columns that Ω does not act on, such as ["age",
            "sex"] (default none).
        on_missing: What to do with missing values. "error" (the default) refuses them. "drop"
            leaves out each sample that has one. "impute" replaces each by the mean of its column,
            in predictions too. Under "drop" and "impute", a missing response gets the weight 0.
        start: Coefficients, or an earlier `Fit`, to start from (default zeros).
        screening: Whether to skip the features that are proved to stay at 0 (default True). False
            gives the same answer more slowly.
        max_iter: The limit on the solver's passes over the features that it works on (default
            100,000).

    Returns:
        A `Fit`, with the coefficients, the gap and methods to predict. Under `MCP` and `SCAD` it is
        a `StationaryFit`, and under `Relaxed` a `RelaxedFit`; these two have no duality gap.

    Example:
        >>> import numpy as np, slep
        >>> A = np.random.default_rng(0).standard_normal((100, 20))
        >>> y = 3 * A[:, 2] - 2 * A[:, 7]
        >>> slep.fit(A, y, slep.penalties.L1(), 0.1, relative=True).support.tolist()
        [2, 7]
    """
    return path(
        A,
        y,
        penalty,
        [arguments.nonnegative(lam, "lam")],
        loss,
        intercept,
        tol,
        relative=relative,
        ridge=ridge,
        nonnegative=nonnegative,
        standardize=standardize,
        sample_weight=sample_weight,
        offset=offset,
        rows=rows,
        unpenalized=unpenalized,
        on_missing=on_missing,
        start=start,
        screening=screening,
        max_iter=max_iter,
        progress=False,
    )[0]


def path(
    A: MatrixLike,
    y: PerSample,
    penalty: Penalty,
    lambdas: ArrayLike | None = None,
    loss: LossLike = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    relative: bool = False,
    n_lambdas: int = 100,
    min_ratio: float = 0.01,
    max_features: int | None = None,
    ridge: float = 0.0,
    nonnegative: bool = False,
    standardize: bool = False,
    sample_weight: PerSample | None = None,
    offset: PerSample | None = None,
    rows: PerSample | None = None,
    unpenalized: Unpenalized = None,
    on_missing: str = "error",
    start: Fit | ArrayLike | None = None,
    screening: bool = True,
    max_iter: int = 100_000,
    progress: Progress = None,
) -> Path:
    """Fit the model of `fit` at many values of lam, which is much faster than one at a time.

    The fits are made from the largest lambda to the smallest, and each starts from the one before.
    The arguments that are not listed here are those of `fit`.

    Args:
        lambdas: The weights of the penalty, in any order. The result keeps that order. The default
            is n_lambdas values from `lambda_max` down to min_ratio·lambda_max, evenly spaced on a
            logarithmic scale.
        relative: Whether the given lambdas are fractions of lambda_max (default False).
        n_lambdas: The number of default lambdas (default 100, at most 100,000).
        min_ratio: The smallest default lambda, as a fraction of lambda_max (default 0.01).
        max_features: Stop after the first fit that uses more features than this (default no limit).
            The smaller lambdas are then left out of the result.
        start: Coefficients, or an earlier `Fit`, from which the first fit below lambda_max starts.
        max_iter: As in `fit`. The limit holds for each fit separately.
        progress: Whether to show a progress bar. By default one appears after a second, in a
            terminal or a notebook, if tqdm is installed. Or give a function: it is called with the
            number of finished fits, at most ten times per second. An exception in it ends the path.

    Returns:
        A `Path`: a sequence with one `Fit` per lambda. Under `MCP` and `SCAD` it is a
        `StationaryPath`, and under `Relaxed` a `RelaxedPath`.
    """
    given, relative = read_grid(lambdas, relative, n_lambdas, min_ratio)
    progress = checked_progress(progress)
    problem = _problem_for(penalty)(
        A,
        y,
        penalty,
        loss,
        intercept,
        ridge=ridge,
        nonnegative=nonnegative,
        standardize=standardize,
        sample_weight=sample_weight,
        offset=offset,
        rows=rows,
        unpenalized=unpenalized,
        on_missing=on_missing,
        screening=arguments.switch(screening, "screening"),
        max_iter=max_iter,
        fits=len(given),
        tol=arguments.positive(tol, "tol"),
    )
    if relative:
        given = given * problem.lambda_max
    if start is not None:
        start = _start_by_position(start, _labels(names_in(problem.samples.features)))
    return problem.solve(given, tol, start, max_features, progress)


def lambda_max(
    A: MatrixLike,
    y: PerSample,
    penalty: Penalty,
    loss: LossLike = "squares",
    intercept: bool = True,
    *,
    ridge: float = 0.0,
    nonnegative: bool = False,
    standardize: bool = False,
    sample_weight: PerSample | None = None,
    offset: PerSample | None = None,
    rows: PerSample | None = None,
    unpenalized: Unpenalized = None,
    on_missing: str = "error",
) -> float:
    """Compute the smallest lam at which every penalised coefficient is 0.

    The intercept and the unpenalised features are fitted first. For the lasso with the default
    options, the value is the largest magnitude in Aᵀ·(y - mean(y)).

    The arguments are those of `fit`.

    Returns:
        lambda_max, on the scale of the lam of `fit`.
    """
    return _problem_for(penalty)(
        A,
        y,
        penalty,
        loss,
        intercept,
        ridge=ridge,
        nonnegative=nonnegative,
        standardize=standardize,
        sample_weight=sample_weight,
        offset=offset,
        rows=rows,
        unpenalized=unpenalized,
        on_missing=on_missing,
        fits=1,
    ).lambda_max


def _problem_for(penalty: Penalty) -> type[Problem]:
    return _problem_of(type(as_given(penalty)))


@cache
def _problem_of(kind: type) -> type[Problem]:
    return next((problem for staged, problem in _STAGED if issubclass(kind, staged)), Problem)


def _labels(names: LabelArray | None) -> Labels | None:
    return None if names is None else as_labels(names)


def _start_by_position(start: Fit | ArrayLike, names: Labels | None) -> Fit | ArrayLike:
    if isinstance(start, Fit):
        # A start changes only the work, so one with other names is taken as it stands.
        earlier = _labels(start.feature_names)
        if names is None or earlier is None or (found := places(names, earlier)).min() < 0:
            return start
        return start.coef[found]
    labels, values = unzipped(start)
    if labels is None:
        return start
    return Keyed(labels, values, not isinstance(start, Mapping)).arranged(names, "start", "feature")


def read_grid(
    lambdas: ArrayLike | None, relative: bool, n_lambdas: int, min_ratio: float
) -> tuple[Array, bool]:
    """The lambdas, and whether they are fractions of lambda_max, as the default ones are."""
    relative = arguments.switch(relative, "relative")
    return (_grid(n_lambdas, min_ratio), True) if lambdas is None else (_checked(lambdas), relative)


def _grid(n_lambdas: int, min_ratio: float) -> Array:
    count, least = (
        lambda_count(n_lambdas, "n_lambdas"),
        arguments.scalar(min_ratio, "min_ratio"),
    )
    if not 0 < least <= 1:
        raise ValueError(f"min_ratio is {least:g}; it must be above 0 and at most 1")
    return least ** (np.arange(count) / max(count - 1, 1))


def _checked(lambdas: ArrayLike) -> Array:
    values = arguments.vector(lambdas, "lambdas")
    if len(values) == 0 or extent(values)[0] < 0:
        raise ValueError(
            f"lambdas is {np.array2string(values, threshold=8)}; it needs one or more values, "
            "each at least 0"
        )
    return values
