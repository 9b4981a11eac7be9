"""fit, path and lambda_max."""

from collections.abc import Mapping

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
    """Minimise a penalised loss, and prove the result with a duality gap.

        squares:   ½ Σ_i w_i (a_i·x + c - y_i)²                        + lam·Ω(x) + ½·ridge·‖x‖²
        logistic:  Σ_i w_i log(1 + exp(-y_i (a_i·x + c))) / Σ_i w_i    + lam·Ω(x) + ½·ridge·‖x‖²

    With several responses or tasks the sums run over all of them. slep.losses has the formulas of
    the losses "multinomial", "poisson", "cox" and "huber".

    Args:
        A: Samples x features: an array, a frame of pandas or polars, a SciPy sparse matrix or a
            LinearOperator. A list of matrices with the same features gives one task each. The fit
            keeps the names of columns, and matches them in other tasks and in predictions. A
            column of words or categories gets one coefficient per level, and is selected whole.
        y: One response a sample, a matrix with one column a response, or a list with one vector a
            task. For the logistic loss any two labels, of which the greater counts as +1; for the
            multinomial loss any labels; for the Cox loss the columns time and event, and optionally
            a third of strata.
        penalty: Ω, from slep.penalties.
        lam: Its weight, at least 0.
        loss: From slep.losses, or the short name of one, such as "squares" or "logistic".
        intercept: Whether to fit c, one a response or task. It is never penalised. The Cox loss has
            none.
        tol: The solver stops when gap <= tol·objective, and warns if it cannot.
        relative: Whether lam is given as a share of lambda_max.
        ridge: The weight of a ridge on all coefficients, as in the elastic net.
        nonnegative: Whether to keep every coefficient at or above 0.
        standardize: Whether the penalty and the ridge act on the coefficients of columns scaled to
            unit variance (without an intercept, to unit mean square). A is not copied, and coef
            is returned on the original scale.
        sample_weight: w, at least 0 and by default 1; for tasks, a list of vectors. A matrix y
            may have a weight for each entry, such as 0 for one that is missing.
        offset: A known term of each linear predictor, such as the logarithm of the exposure under
            the Poisson loss. One per sample, or one column per response or class; for tasks, a
            list. Predictions then need an offset too.
        rows: The samples to use, as indices, which may repeat, or as a mask; for tasks, a list of
            those. A large A is not copied.
        unpenalized: The names or places of columns that Ω leaves alone, such as ["age", "sex"].
        on_missing: "error"; "drop", to leave out each sample with a missing value; or "impute", to
            put each column's mean in its gaps, also in predictions. Under either of the last two
            a missing response has the weight 0.
        start: Coefficients, or an earlier Fit, to start from.
        screening: False keeps every feature in the working set: the same answer, more slowly.
        max_iter: The most passes over the working set.

    Returns:
        A Fit, with coef, intercept, lam, objective, gap and converged.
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
    """Solve the problem of `fit` at many lambdas, far faster than one at a time.

    Args:
        lambdas: In any order, which the result keeps. By default n_lambdas values, evenly spaced
            in the logarithm from lambda_max down to min_ratio·lambda_max.
        relative: Whether lambdas are given as shares of lambda_max.
        max_features: Stop after the first fit that uses more features than this. The smaller
            lambdas are then left out of the result.
        start: Where the first fit below lambda_max starts.
        max_iter: The most passes over the working set, for each fit.
        progress: Whether to show a bar. By default one appears after a second, on a terminal or in
            a notebook, if tqdm is installed. A function is called instead, ten times a second at
            most, with the number of fits done; an exception from it ends the path.

    The other arguments are those of `fit`.

    Returns:
        A Path: a sequence of fits, whose attributes are also there as arrays.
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
    """The least lam at which every penalised coefficient is 0.

    The intercept and the unpenalised features are fitted first. The arguments are those of `fit`.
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
    ).lambda_max


def _problem_for(penalty: Penalty) -> type[Problem]:
    given = as_given(penalty)
    return next((problem for kind, problem in _STAGED if isinstance(given, kind)), Problem)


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
    """The lambdas, and whether they are shares of lambda_max, as the default ones are."""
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
