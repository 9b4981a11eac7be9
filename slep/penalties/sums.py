"""What `0.5 * penalty` and `penalty + penalty` make."""

from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from slep._core.labels import Labels
from slep._core.types import Indices
from slep._ext.penalties.composed import Composed, Scaled
from slep.penalties.base import Kernel, Penalty, SparseFits
from slep.penalties.column_map import ColumnMap
from slep.penalties.exact_sums import check_ties, in_order
from slep.penalties.index_sets import IndexSets
from slep.penalties.terms import Combination, Terms

# Of a factor, and of its inverse.
LARGEST_FACTOR = 1e30


@dataclass(frozen=True, eq=False, repr=False)
class Multiple(Penalty):
    """factor·Ω, for a penalty that is neither a sum nor a multiple."""

    factor: float
    penalty: Penalty

    def __post_init__(self) -> None:
        if not 1 / LARGEST_FACTOR <= self.factor <= LARGEST_FACTOR:
            raise ValueError(
                f"the factor of {type(self.penalty).__name__} is {self.factor:g}; it must be "
                f"positive, from {1 / LARGEST_FACTOR:g} to {LARGEST_FACTOR:g}"
            )

    def __repr__(self) -> str:
        return f"{self.factor!r} * {self.penalty!r}"

    def factored(self) -> tuple[float, Penalty]:
        return self.factor, self.penalty

    def kernel(self, n: int, k: int) -> Kernel:
        return Scaled(self.penalty.kernel(n, k), self.factor)

    @property
    def by_rows(self) -> bool:
        return self.penalty.by_rows

    @property
    def clipping(self) -> Literal["before", "after"] | None:
        return self.penalty.clipping

    @property
    def ties_features(self) -> bool:
        return self.penalty.ties_features

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        return self.penalty.unpenalised(self.penalty.kernel(kernel.n, kernel.k))

    def terms(self, live: Indices, n: int, k: int) -> Terms | None:
        terms = self.penalty.terms(live, n, k)
        return None if terms is None else Combination(((self.factor, terms),))

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        return self.penalty.excluded(n)

    @property
    def has_labels(self) -> bool:
        return self.penalty.has_labels

    @property
    def mentioned(self) -> Labels:
        return self.penalty.mentioned

    @property
    def feature_groups(self) -> IndexSets | None:
        return self.penalty.feature_groups

    def chosen_groups(self, fits: SparseFits, n: int, k: int) -> NDArray[np.bool_] | None:
        return self.penalty.chosen_groups(fits, n, k)

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        return Multiple(self.factor, self.penalty.on_columns(columns, k))

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        return {"penalty": self.penalty.for_features(names)}


@dataclass(frozen=True, eq=False, repr=False)
class _Composition(Penalty):
    """A sum whose proximal step is that of each of the `penalties` in turn."""

    penalties: tuple[Penalty, ...]

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.penalties))

    def kernel(self, n: int, k: int) -> Kernel:
        return self._after(self.penalties[0].kernel(n, k))

    def nonnegative_kernel(self, kernel: Kernel) -> Kernel:
        """The later steps keep signs, so it is enough to clip around the first."""
        first = self.penalties[0]
        return self._after(first.nonnegative_kernel(first.kernel(kernel.n, kernel.k)))

    def _after(self, first: Kernel) -> Kernel:
        *middle, rest = (penalty.kernel(first.n, first.k) for penalty in self.penalties[1:])
        for kernel in reversed(middle):
            rest = Composed(kernel, rest, False, False)
        return Composed(first, rest, self.clipping != "before", self.ties_features)

    @property
    def by_rows(self) -> bool:
        return all(penalty.by_rows for penalty in self.penalties)

    @property
    def clipping(self) -> Literal["before", "after"] | None:
        return self.penalties[0].clipping

    @property
    def ties_features(self) -> bool:
        return self.penalties[0].ties_features

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        masks = [own.unpenalised(own.kernel(kernel.n, kernel.k)) for own in self.penalties]
        free = reduce(np.logical_and, [False if mask is None else mask for mask in masks])
        return np.asarray(free) if np.any(free) else None

    def terms(self, live: Indices, n: int, k: int) -> Terms | None:
        parts = [terms for own in self.penalties if (terms := own.terms(live, n, k)) is not None]
        if len(parts) < len(self.penalties):
            return None
        return Combination(tuple((1.0, terms) for terms in parts))

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        masks = [mask for own in self.penalties if (mask := own.excluded(n)) is not None]
        return np.logical_or.reduce(masks) if masks else None

    def chosen_groups(self, fits: SparseFits, n: int, k: int) -> NDArray[np.bool_] | None:
        return self.penalties[-1].chosen_groups(fits, n, k)


@dataclass(frozen=True, eq=False, repr=False)
class Sum(_Composition):
    """A sum of terms given in any order. A ValueError if no order gives the exact proximal step."""

    def __post_init__(self) -> None:
        self._set(penalties=in_order(self.penalties))

    def kernel(self, n: int, k: int) -> Kernel:
        check_ties(self.penalties, np.ones(n, bool))
        return super().kernel(n, k)

    @property
    def has_labels(self) -> bool:
        return any(penalty.has_labels for penalty in self.penalties)

    @property
    def mentioned(self) -> Labels:
        return list(dict.fromkeys(chain.from_iterable(own.mentioned for own in self.penalties)))

    @property
    def feature_groups(self) -> IndexSets | None:
        return self.penalties[-1].feature_groups

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        terms = tuple(penalty.on_columns(columns, k) for penalty in self.penalties)
        check_ties(self.penalties, columns.is_penalised)
        return _Composition(terms)

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        return {"penalties": tuple(penalty.for_features(names) for penalty in self.penalties)}


def added(first: Penalty, second: Penalty) -> Penalty:
    parts = (own.penalties if isinstance(own, Sum) else (own,) for own in (first, second))
    return Sum(tuple(chain.from_iterable(parts)))


def multiplied(factor: float, penalty: Penalty) -> Penalty:
    if isinstance(penalty, Sum):
        return Sum(tuple(multiplied(factor, own) for own in penalty.penalties))
    own, plain = penalty.factored()
    return plain if factor * own == 1 else Multiple(factor * own, plain)
