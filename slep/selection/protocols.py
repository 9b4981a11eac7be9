"""What cross-validation and stability selection ask of the objects that a user brings."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Protocol, TypeAlias, TypeGuard, runtime_checkable

import numpy as np

from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike, PerSample
from slep.penalties import Penalty
from slep.solve import Path


@runtime_checkable
class Splitter(Protocol):
    """As in scikit-learn. It gives the (train, test) rows of each fold."""

    def split(
        self, X: MatrixLike, y: LabelArray, groups: Indices | None, /
    ) -> Iterable[tuple[ArrayLike, ArrayLike]]: ...


@runtime_checkable
class CountsSplits(Protocol):
    """A splitter that can be refused before it makes too many folds."""

    def get_n_splits(self, X: MatrixLike, y: LabelArray, groups: Indices | None, /) -> int: ...


class PredictsHeldOut(Protocol):
    """A path whose predictions need more than A @ coef + intercept, as a mixed model's do."""

    def held_out(self, rows: PerSample, /) -> Array:
        """The predictions for these rows of the A that was given, with one row per fit."""


def predicts_held_out(fits: Path) -> TypeGuard[PredictsHeldOut]:
    return hasattr(fits, "held_out")


class ScoreFunction(Protocol):
    """It also gets the keyword sample_weight, if the samples have weights."""

    def __call__(self, y: LabelArray, prediction: Array, /) -> float: ...


# It has the arguments of slep.path, of which it may leave out those that are not given.
PathSolver: TypeAlias = Callable[..., Path]
# A penalty, or a function that makes one from the training A and y.
PenaltyLike: TypeAlias = Penalty | Callable[[MatrixLike, Any], Penalty]
# A number of folds, a splitter, or (train, test) pairs of rows.
FoldsLike: TypeAlias = int | str | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]
ClassWeight: TypeAlias = Literal["balanced"] | Mapping[Any, float] | None
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
