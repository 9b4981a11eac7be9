"""What a penalty provides, and what follows from that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from slep._core.labels import Keyed, Labels, as_labels, is_pandas, unzipped
from slep._core.sparse import densified
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike
from slep._ext.core.arguments import finite_array, nonnegative, real_array, vector
from slep._ext.penalties.nonnegative import Nonnegative
from slep._ext.penalties.penalty import Penalty as Kernel
from slep.penalties.column_map import ColumnMap
from slep.penalties.index_sets import IndexSets
from slep.penalties.terms import Terms

# A Series or a dict is matched by its labels.
Weights: TypeAlias = ArrayLike | Mapping[Any, float] | None
# The non-zero rows of each fit, with their coefficients.
SparseFits: TypeAlias = Iterable[tuple[Indices, Array]]
_Same = TypeVar("_Same", bound="Penalty")


@dataclass(frozen=True, eq=False)
class Penalty(ABC):
    """The base class of all penalties: a norm or seminorm Ω of the coefficients.

    The coefficients are an n x k matrix, with one row per feature and one column per response or
    task. A penalty is immutable, so threads can share it, and it can be pickled.

    `0.5 * penalty` is a penalty too. So is `first + second` if the proximal step of the sum can be
    computed exactly, as for `Fused(1, along="tasks") + Group()`. Other sums raise a ValueError.

    To use a penalty, give it to `slep.fit`. You can also call `value`, `prox` and `dual_norm`. The
    other methods are for the solver, and for writing a new penalty.

    To write one, make a subclass with `@dataclass(frozen=True, eq=False)`. Check its fields in
    `__post_init__`, store them with `_set`, and define `kernel`. All else is optional. The penalty
    then works with every loss, every kind of A and every selection routine.
    """

    @abstractmethod
    def kernel(self, n: int, k: int) -> Kernel:
        """Build the compiled penalty for n x k coefficients; a ValueError if Ω does not fit.

        The result is a new `slep._ext.penalties.penalty.Penalty`. It must have `value` and `prox`.
        If it also has `screen`, the solver can skip most features, which is much faster.
        """

    @property
    def by_rows(self) -> bool:
        """Whether Ω is a sum with one term per row, so that rows can be updated one at a time.

        The kernel's `restrict` must then take constant time.
        """
        return False

    @property
    def clipping(self) -> Literal["before", "after"] | None:
        """Whether x ≥ 0 is imposed by clipping at 0 "before" or "after" the proximal step.

        "before" is exact if Ω grows with the magnitude of every entry, and "after" if the step
        keeps the order of the entries. None means that neither is exact, so `nonnegative` is
        refused.
        """
        return None

    def nonnegative_kernel(self, kernel: Kernel) -> Kernel:
        """Wrap one of this penalty's kernels so that it also imposes x ≥ 0."""
        return Nonnegative(kernel, self.clipping == "before")

    @property
    def ties_features(self) -> bool:
        """Whether Ω compares the coefficients of different features, which must share one scale.

        Stability selection and the command line then do not standardise by default.
        """
        return False

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        """Return the n x k mask of the entries on which Ω does not depend; None if it is empty."""
        free = kernel.proximal(np.ones((kernel.n, kernel.k)), 1e150) != 0
        return free if free.any() else None

    def terms(self, live: Indices, n: int, k: int) -> Terms | None:
        """Return Ω as a sum of norms of the `live` rows, with all others at 0; None if unknown.

        The barrier method needs this form. The solver turns to that method when the columns have
        very different scales.
        """
        return None

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        """Return the mask of the n features that an infinite weight keeps at 0, or None.

        The kernel uses a finite weight instead, so it equals Ω only where those features are 0.
        """
        return None

    @property
    def has_labels(self) -> bool:
        """Whether the weights or groups refer to features by name.

        A penalty that allows this must also define `_by_position`.
        """
        return False

    @property
    def mentioned(self) -> Labels:
        """The names of the features to which the weights or groups refer."""
        return ()

    @property
    def feature_groups(self) -> IndexSets | None:
        """The groups of features that a fit reports, if Ω has any."""
        return None

    def chosen_groups(self, fits: SparseFits, n: int, k: int) -> NDArray[np.bool_] | None:
        """Return a mask of the selected `feature_groups`, with one row per fit.

        None means that a group is selected whenever one of its features is.
        """
        return None

    def factored(self) -> tuple[float, "Penalty"]:
        """Split a multiple such as `0.5 * L1()` into its factor and its plain penalty."""
        return 1.0, self

    def on_columns(self, columns: ColumnMap, k: int) -> "Penalty":
        """Translate a penalty on a table's columns into one on the features that code them.

        This is needed if some columns are categorical, unpenalised or IDs. The present penalty must
        refer to the columns by index, and k is the number of responses.
        """
        columns.refuse_categoricals(type(self).__name__)
        raise ValueError(
            f"{type(self).__name__} cannot be used with unpenalized, or with a column of IDs; "
            "leave those out"
        )

    def for_features(self: _Same, names: Labels | LabelArray | None) -> _Same:
        """Return the same penalty with indices in place of names, given the features' names."""
        if not self.has_labels:
            return self
        placed = copy(self)
        placed._set(**self._by_position(None if names is None else as_labels(names)))
        return placed

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        """The fields that have labels, in the order of these names."""
        raise NotImplementedError(f"{type(self).__name__} has labels, so it needs _by_position")

    def value(self, x: ArrayLike) -> float:
        """Compute Ω(x) for a vector or an n x k matrix of coefficients."""
        kernel, entries, was_cut = self._prepared(x, "x")
        return np.inf if was_cut else kernel.evaluate(entries)

    def prox(self, v: ArrayLike, step: float) -> Array:
        """Compute the proximal step: the x that minimises ½‖x - v‖² + step·Ω(x).

        v is a vector or an n x k matrix, and step is at least 0.
        """
        kernel, entries, _ = self._prepared(v, "v")
        return kernel.proximal(entries, nonnegative(step, "step"))

    def dual_norm(self, v: ArrayLike) -> float:
        """Compute the dual norm of v: the smallest step at which `prox(v, step)` is 0, or Inf."""
        kernel, entries, _ = self._prepared(v, "v")
        return kernel.dual(entries)

    def __add__(self, other: "Penalty") -> "Penalty":
        from slep.penalties.sums import added  # it knows the subclasses

        return added(self, other) if isinstance(other, Penalty) else NotImplemented

    def __radd__(self, other: int) -> "Penalty":
        """For `sum`, which starts at 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, factor: float) -> "Penalty":
        from slep.penalties.sums import multiplied

        return multiplied(float(factor), self) if isinstance(factor, Real) else NotImplemented

    __rmul__ = __mul__

    def _prepared(self, x: ArrayLike, name: str) -> tuple[Kernel, Array, bool]:
        """The kernel, x with 0 for the excluded features, and whether that changed x."""
        entries = finite_array(x, name)
        if entries.ndim not in (1, 2) or entries.size == 0:
            raise ValueError(f"{name} has shape {entries.shape}; it must be a vector or a matrix")
        penalty, n = self.for_features(unzipped(x)[0]), len(entries)
        kernel, out = penalty.kernel(n, entries.size // n), penalty.excluded(n)
        if out is None or not entries[out].any():
            return kernel, entries, False
        entries = entries.copy()
        entries[out] = 0
        return kernel, entries, True

    def _set(self, **values: Any) -> None:
        """Store checked fields. Arrays are copied, and cannot be written to."""
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                value = value.copy()
                value.flags.writeable = False
            object.__setattr__(self, name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)

    def _key(self) -> tuple[Hashable, ...]:
        values = (getattr(self, field.name) for field in fields(self))
        return type(self), *(v.tobytes() if isinstance(v, np.ndarray) else v for v in values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Penalty) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


# It builds a penalty from A and y, so that each resample can have its own.
PenaltyMaker: TypeAlias = Callable[[MatrixLike, Array], Penalty]


class Weighted(Penalty):
    """A penalty whose field `weights` holds a result of `feature_weights` or `group_weights`."""

    weights: Weights

    @property
    def has_labels(self) -> bool:
        return isinstance(self.weights, Keyed)

    @property
    def mentioned(self) -> Labels:
        return self.weights.labels if isinstance(self.weights, Keyed) else ()

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        assert isinstance(self.weights, Keyed)
        return {"weights": self.weights.arranged(names, "weights", "feature")}


def feature_weights(weights: Weights | Keyed) -> Array | Keyed | None:
    """Checked weights, one per feature. They keep their labels until the features are known."""
    if weights is None or isinstance(weights, Keyed):
        return weights
    table = densified(weights)  # one of the sparse formats is a dict
    is_row = is_pandas(table) and table.ndim == 2 and table.shape[1] > 1
    labels, values = unzipped(table.T if is_row else table)
    values = real_array(values, "weights")
    is_infinite = (values == np.inf).ravel()
    if np.isnan(values).any() or (values < 0).any():
        raise ValueError(f"weights holds {values.min():g}; every weight must be at least 0")
    values = np.where(is_infinite, np.inf, vector(finite(values), "weights"))
    return values if labels is None else Keyed(labels, values, not isinstance(table, Mapping))


def group_weights(weights: Weights, labels: Labels | None, count: int) -> Array | None:
    """Checked weights, one for each of `count` groups with these labels, by position."""
    checked = feature_weights(weights)
    if isinstance(checked, Keyed):
        checked = checked.arranged(labels, "weights", "group")
    if checked is not None:
        vector(finite(checked), "weights", count, "group")
    return checked


def finite(weights: Weights) -> Array:
    """The weights with 1 for Inf."""
    return np.where(infinite(weights), 1.0, np.asarray(weights))


def infinite(weights: Weights) -> NDArray[np.bool_]:
    return np.isinf(np.asarray(weights))


def row_weights(weights: Weights, n: int) -> Array:
    """Finite weights, one for each of n features, by default 1."""
    return np.ones(n) if weights is None else vector(finite(weights), "weights", n, "feature")


def rank_weights(weights: Weights, columns: ColumnMap) -> Array:
    """Each column's weight (default 1) times the square root of its rank. Inf stays Inf."""
    own = row_weights(weights, columns.count) * np.sqrt(columns.ranks)
    return own if weights is None else np.where(infinite(weights), np.inf, own)


def excluded_rows(weights: Weights, n: int) -> NDArray[np.bool_] | None:
    """The mask of the infinite ones among n features' weights, or None."""
    if weights is None or not infinite(weights).any():
        return None
    return vector(infinite(weights), "weights", n, "feature") > 0
