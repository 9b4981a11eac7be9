"""The lambda_max of many responses, from gradients that arrive a block of markers at a time."""

import numpy as np

from slep._core.types import Array, Indices
from slep.penalties import Penalty, Tree
from slep.penalties.base import Kernel


class LambdaMaxima:
    """Finds the one at `rank`, from 1 for the greatest. The lesser ones are only bounded.

    The penalty is one of those of `associate`. Each is at least the sum of the lengths of the rows,
    so lambda_max is at most the greatest length of a row of the gradient.
    """

    def __init__(self, penalty: Penalty, shape: tuple[int, int, int], rank: int) -> None:
        """`shape` is responses x markers x traits."""
        self.penalty, self.rank, self.found = penalty, rank, np.zeros(shape[0])
        self.kept: Array | None = None
        if not penalty.by_rows:
            # A tree of markers sees only the lengths of the rows.
            width = 1 if isinstance(penalty, Tree) else shape[2]
            self.kept = np.empty((*shape[:2], width), np.float32)

    @property
    def _floor(self) -> float:
        return float(np.sort(self.found)[-self.rank])

    def add(self, index: Indices, gradients: Array) -> None:
        """Those of these markers, as markers x responses x traits."""
        sizes = np.sqrt(np.einsum("jbt,jbt->bj", gradients, gradients))
        if self.kept is not None:
            is_tree = isinstance(self.penalty, Tree)
            self.kept[:, index] = sizes[:, :, None] if is_tree else gradients.swapaxes(0, 1)
            return
        bounds = sizes.max(axis=1)
        for b in np.argsort(-bounds):
            if bounds[b] <= (floor := self._floor):
                break
            if len(rows := gradients[sizes[b] > max(floor, self.found[b]), b]):
                self._try(b, self.penalty.kernel(*rows.shape), rows)

    def result(self) -> float:
        """Once all markers are added."""
        if self.kept is not None:
            kernel = self.penalty.kernel(*self.kept.shape[1:])
            for b in np.argsort([-np.abs(own).max() for own in self.kept]):
                self._try(b, kernel, self.kept[b].astype(float))
        return self._floor

    def _try(self, b: int, kernel: Kernel, gradient: Array) -> None:
        """One proximal step tells whether the dual norm, which takes many, can matter."""
        least = max(self._floor, self.found[b])
        if least == 0 or kernel.proximal(gradient, least).any():
            self.found[b] = max(self.found[b], kernel.dual(gradient))
