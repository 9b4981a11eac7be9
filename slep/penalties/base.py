"""What a penalty provides, and what follows from that."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from slep._ext.arguments import finite_array, nonnegative, vector
from slep._ext.penalties.penalty import Penalty as Kernel
from slep._types import Array, ArrayLike


@dataclass(frozen=True, eq=False)
class Penalty(ABC):
    """A norm or seminorm Ω of the n x k coefficients: one row a feature, one column a task.

    A penalty is an immutable value, which threads may share and processes may pickle. To add one,
    subclass this as a ``@dataclass(frozen=True, eq=False)``, check its fields in
    ``__post_init__`` (store them with ``_set``), and write ``kernel``. It then works with both
    losses, every kind of A and every selection routine.

    The kernel is a compiled ``slep._ext.penalties.penalty.Penalty``. It needs ``value`` and
    ``prox``; with ``screen`` it gets working sets, which is most of the speed. The three
    properties below are optional, and so is overriding ``unpenalised``.
    """

    @abstractmethod
    def kernel(self, n: int, k: int) -> Kernel:
        """A new kernel for n x k coefficients, or a ValueError if Ω does not fit that shape."""

    @property
    def by_rows(self) -> bool:
        """Whether Ω is a sum with one term a row, so that rows can be updated one at a time.

        The kernel's ``restrict`` must then take constant time.
        """
        return False

    @property
    def clipping(self) -> Literal["before", "after"] | None:
        """When to clip at 0, around the proximal step, to impose x ≥ 0; None if neither is exact.

        Before is right if Ω grows with every magnitude, and after if the step preserves order.
        """
        return None

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        """The n x k entries on which Ω does not depend, or None. Ω is a norm of the others."""
        free = kernel.proximal(np.ones((kernel.n, kernel.k)), 1e150) != 0
        return free if free.any() else None

    def value(self, x: ArrayLike) -> float:
        """Ω(x), for a vector or an n x k matrix."""
        kernel, entries = self._at(x, "x")
        return kernel.evaluate(entries)

    def prox(self, v: ArrayLike, step: float) -> Array:
        """The minimiser of ½‖x - v‖² + step·Ω(x)."""
        kernel, entries = self._at(v, "v")
        return kernel.proximal(entries, nonnegative(step, "step"))

    def dual_norm(self, v: ArrayLike) -> float:
        """The least step at which ``prox(v, step)`` is 0; Inf if there is none."""
        kernel, entries = self._at(v, "v")
        return kernel.dual(entries)

    def _at(self, x: ArrayLike, name: str) -> tuple[Kernel, Array]:
        entries = finite_array(x, name)
        if entries.ndim not in (1, 2) or entries.size == 0:
            raise ValueError(f"{name} has shape {entries.shape}; it must be a vector or a matrix")
        return self.kernel(len(entries), entries.size // len(entries)), entries

    def _set(self, **values: Any) -> None:
        """Store checked fields. Arrays are copied, and cannot be written to."""
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                value = value.copy()
                value.flags.writeable = False
            object.__setattr__(self, name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)

    def _key(self) -> tuple[Any, ...]:
        values = (getattr(self, field.name) for field in fields(self))
        return type(self), *(v.tobytes() if isinstance(v, np.ndarray) else v for v in values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Penalty) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


def checked_weights(weights: ArrayLike | None, count: int = -1, one_per: str = "") -> Array | None:
    """A vector of finite weights that are at least 0, of `count` entries if that is given."""
    if weights is None:
        return None
    checked = vector(weights, "weights", count, one_per)
    if (checked < 0).any():
        raise ValueError(f"weights holds {checked.min():g}; every weight must be at least 0")
    return checked


def row_weights(weights: Any, n: int) -> Array:
    """Checked weights as one for each of n features, by default 1."""
    return np.ones(n) if weights is None else vector(weights, "weights", n, "feature")
