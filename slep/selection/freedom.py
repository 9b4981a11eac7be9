"""The degrees of freedom of fits, under the penalties for which they are a count."""

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.types import Array, Indices
from slep.penalties import L1, Fused, Penalty, Relaxed
from slep.penalties.staged import Staged, as_given

# Neighbours that differ by less than this share are fused.
FUSED = 1e-9


def check_countable(penalty: Penalty, ridge: float, joins_classes: bool) -> None:
    """Refuse what shrinks in a way that no count shows."""
    own = as_given(penalty).factored()[1]
    if isinstance(own, Relaxed) and own.gamma > 0:
        own = own.penalty.factored()[1]
    what = None if isinstance(own, L1 | Fused | Staged) else type(own).__name__
    if isinstance(own, Fused) and joins_classes:
        what = "Fused with the multinomial loss"
    if what or ridge:
        raise ValueError(
            f"the degrees of freedom are not known under {what or 'a ridge'}, so BIC cannot judge "
            "its fits; use cross_validate" + (", or Relaxed(penalty)" if _relaxes(own) else "")
        )


def _relaxes(penalty: Penalty) -> bool:
    return penalty.clipping == "before" and not isinstance(penalty, L1 | Staged)


class FreedomCounter:
    """For fits under a penalty that is placed on n x k coefficients.

    The count is the non-zeros (Zou, Hastie and Tibshirani, 2007), or under Fused the non-zero
    blocks (Tibshirani et al., 2005). A categorical, and a row of coupled classes, has one less than
    its entries.
    """

    def __init__(
        self, penalty: Penalty, n: int, k: int, joins_classes: bool, coding: Coding | None
    ) -> None:
        self.fused, self.coding = as_given(penalty).factored()[1], coding
        self.outputs = k - joins_classes
        free, out = penalty.unpenalised(penalty.kernel(n, k)), penalty.excluded(n)
        self.is_free = np.zeros(n, bool) if free is None else np.asarray(free.all(axis=1))
        is_candidate = ~self.is_free if out is None else ~self.is_free & ~out
        # The most coefficients that the penalty can choose, and that it leaves alone.
        self.candidates = self._total(is_candidate * self.outputs)
        self.free = self._total(self.is_free * self.outputs)

    @property
    def counts_blocks(self) -> bool:
        return isinstance(self.fused, Fused) and self.fused.fusion > 0

    def of_free(self, x: Array) -> int:
        return self._nonzeros(x, self.is_free)

    def of_chosen(self, x: Array, scales: Array | None) -> int:
        """`scales` is None, or what the penalty multiplies the coefficients by."""
        if not self.counts_blocks:
            return self._nonzeros(x, ~self.is_free)
        x = (x if scales is None else x * scales)[~self.is_free]
        x = x.T if self.fused.by_rows else x
        is_new = np.abs(np.diff(x, axis=0, prepend=0)) > FUSED * np.abs(x)
        return int(np.count_nonzero(is_new & (x != 0)))

    def _nonzeros(self, x: Array, is_counted: NDArray[np.bool_]) -> int:
        return self._total(np.minimum(np.count_nonzero(x, axis=1), self.outputs) * is_counted)

    def _total(self, counts: Indices) -> int:
        """Of one count per feature."""
        if (coding := self.coding) is None:
            return int(counts.sum())
        used = np.flatnonzero(counts)
        columns, firsts = np.unique(coding.column_of[used], return_index=True)
        return int(counts.sum() - counts[used[firsts]] @ coding.is_categorical[columns])
