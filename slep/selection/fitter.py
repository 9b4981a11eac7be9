"""A path that can be fitted on any rows, and learns nothing from the others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeGuard

import numpy as np

from slep._core.features import TaskFeatures
from slep._core.labels import is_pandas
from slep._core.types import Array, Indices, MatrixLike, PerSample
from slep._ext.core.arguments import nonnegative, positive, switch
from slep.penalties import Penalty
from slep.penalties.columns import Unpenalized, placed
from slep.selection.batches import one_blas_thread
from slep.selection.pool import SamplePool
from slep.selection.protocols import ClassWeight, PathSolver, PenaltyLike
from slep.selection.rows import take_rows
from slep.selection.workers import stop_if_abandoned
from slep.solve import Path, path
from slep.solve.cross_products import SharedProducts
from slep.solve.reduction import products_to_share, shared_products
from slep.solve.samples import laid_out

# The options of slep.path that a resample cannot take, with the reason.
_REFUSED = {
    "rows": "pass A[rows] and y[rows], or give the other rows a sample_weight of 0",
    "start": "a start could leak information from the held-out rows",
    "max_features": "every fold must reach every lambda; give a larger min_ratio",
}


@dataclass(frozen=True)
class PathFitter:
    """The arguments are those of `cross_validate`; `options` go to the solver."""

    pool: SamplePool
    penalty: PenaltyLike
    lambdas: Array
    relative: bool
    class_weight: ClassWeight
    solver: PathSolver
    options: dict[str, Any]
    shared: SharedProducts | None = None

    def __post_init__(self) -> None:
        for name in _REFUSED.keys() & self.options.keys():
            raise TypeError(f"{name} is not an option here: {_REFUSED[name]}")
        if isinstance(self.penalty, type):
            raise ValueError(
                f"penalty is the class {self.penalty.__name__}; it must be an instance, such as "
                "slep.penalties.L1(), or a function of (A, y) that returns one"
            )
        for name, value in self.options.items():
            if hasattr(value, "__len__"):  # most are plain numbers
                self.pool.check_pairing(value, name)
        switch(self.relative, "relative")
        options = dict(self.options)
        pool, unpenalized = self.pool, options.pop("unpenalized", None)
        object.__setattr__(self, "options", options)
        object.__setattr__(
            self, "penalty", by_position(self.penalty, pool.features, pool.n, unpenalized)
        )
        self.weights(None)

    def for_folds(self, count: int) -> "PathFitter":
        """For so many training sets, which share the Gram matrix of all rows if that pays."""
        pool = self.pool
        if not (pool.loss.is_least_squares and isinstance(pool.A, np.ndarray)):
            return self
        samples = laid_out(pool.A, pool.y, pool.weights, None, pool.loss, offset=pool.offset)
        tol = positive(self.options["tol"], "tol")
        with one_blas_thread:
            return replace(self, shared=products_to_share(samples, len(self.lambdas), tol, count))

    def imputed_from(self, rows: Indices) -> "PathFitter":
        """For a fit on these rows."""
        pool = self.pool.imputed_from(rows)
        return self if pool is self.pool else replace(self, pool=pool)

    def fit(self, rows: Indices | None, **options: Any) -> Path:
        """The path on these ascending rows, or on all."""
        pool = self.pool
        if rows is not None:
            pool.check_training(rows)
        if (weights := self.weights(rows)) is not None:
            options["sample_weight"] = pool.as_given(weights)
        if pool.offset is not None:
            options["offset"] = pool.as_given(pool.offset)
        token = shared_products.set(self.shared)
        try:
            fits = (rebuilt_path if self.solver is path else self.solver)(
                pool.A,
                pool.as_given(pool.y),
                self.penalty,
                self.lambdas,
                relative=self.relative,
                rows=None if rows is None else pool.rows_as_given(rows),
                progress=stop_if_abandoned,
                **self.options,
                **options,
            )
        finally:
            shared_products.reset(token)
        if rows is not None:
            return fits
        if pool.response_names is not None and isinstance(fits, Path):
            fits = replace(fits, response_names=pool.response_names)
        return named(fits, pool.features)

    def weights(self, rows: Indices | None) -> Array | None:
        pool = self.pool
        if self.class_weight is None:
            return pool.weights
        weights = np.ones(pool.m) if pool.weights is None else pool.weights
        if pool.classes is None or pool.labels is None or weights.ndim > 1:
            raise ValueError(
                "class_weight needs a loss for classes, such as the logistic loss, with one class "
                "and one weight per sample"
            )
        if is_by_class(self.class_weight):
            factors = class_weights(self.class_weight, labels := pool.labels.tolist())
            if pool.loss.joins_columns and not factors.all():
                raise ValueError(
                    f"class_weight gives the class {labels[factors.argmin()]!r} no weight; leave "
                    "its samples out instead"
                )
            return weights * factors[pool.classes]
        if not isinstance(self.class_weight, str) or self.class_weight != "balanced":
            raise ValueError(
                f'class_weight is {self.class_weight!r:.60}; it must be "balanced" or a dict from '
                "labels to weights"
            )
        used = slice(None) if rows is None else rows
        totals = np.bincount(pool.classes[used], weights[used], len(pool.labels))
        return weights * (totals.mean() / np.where(totals > 0, totals, np.inf))[pool.classes]


def by_position(
    penalty: PenaltyLike, features: TaskFeatures, n: int, unpenalized: Unpenalized = None
) -> PenaltyLike:
    """A penalty, or a function that makes one, for a solver that is given A without its names."""
    if (not features and unpenalized is None) or isinstance(penalty, type):
        return penalty
    if isinstance(penalty, Penalty):
        return placed(penalty, features, n, unpenalized)
    if not callable(penalty):
        return penalty
    if any(own is not None and own.goes_by_column for own in features):
        raise ValueError(
            "a function that makes the penalty needs an A of numbers, but some columns hold words "
            "or categories; give a penalty from slep.penalties"
        )
    return partial(_made_by_position, penalty, features, n, unpenalized)


def _made_by_position(
    make: Callable[..., Penalty],
    features: TaskFeatures,
    n: int,
    unpenalized: Unpenalized,
    A: MatrixLike,
    y: PerSample,
) -> Any:
    return by_position(make(A, y), features, n, unpenalized)


def named(fits: Path, features: TaskFeatures) -> Path:
    """The fits of such a solver, with the names again."""
    return replace(fits, features=features) if features and isinstance(fits, Path) else fits


def rebuilt_path(
    A: MatrixLike, y: Any, penalty: PenaltyLike, lambdas: Array, rows: Any, **options: Any
) -> Path:
    """slep.path, whose penalty may be a function of the training A and y."""
    if callable(penalty):
        if rows is None:
            penalty = penalty(A, y)
        elif isinstance(A, list):
            penalty = penalty(list(map(take_rows, A, rows)), list(map(take_rows, y, rows)))
        else:
            penalty = penalty(take_rows(A, rows), y[rows])
    return path(A, y, penalty, lambdas, rows=rows, **options)


def is_by_class(class_weight: object) -> TypeGuard[Mapping[Any, float]]:
    return isinstance(class_weight, Mapping) or is_pandas(class_weight)


def class_weights(given: Mapping[Any, float], labels: list[Any]) -> Array:
    given = dict(given.items())
    if strangers := [label for label in given if label not in labels]:
        raise ValueError(f"class_weight names {strangers[0]!r}, but the labels of y are {labels}")
    return np.array([nonnegative(given.get(label, 1), "class_weight") for label in labels])
