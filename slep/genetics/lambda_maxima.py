"""The lambda_max of many responses, from gradients that arrive a block of markers at a time."""

import numpy as np

from slep._core.types import Array, Indices
from slep.penalties import Penalty, Tree
from slep.penalties.base import Kernel
from slep.solve.progress import steps


class LambdaMaxima:
    """Finds the one at `rank`, from 1 for the greatest. The lesser ones are only bounded.

    The penalty is one of those of `associate`. Each is at least the sum of the lengths of the rows,
    so lambda_max is at most the greatest length of a row of the gradient.
    """

    def __init__(self, penalty: Penalty, shape: tuple[int, int, int], rank: int) -> None:
        """`shape` is responses x markers x traits."""
        self.penalty, self.rank, self.found = penalty, rank, np.zeros(shape[0])
        self.kept = np.empty((*shape[:2], self.width(penalty, shape[2])), np.float32)

    @staticmethod
    def width(penalty: Penalty, k: int) -> int:
        """The numbers kept per marker and response. A tree sees only the lengths of the rows."""
        return 0 if penalty.by_rows else 1 if isinstance(penalty, Tree) else k

    @property
    def _floor(self) -> float:
        return float(np.sort(self.found)[-self.rank])

    def add(self, index: Indices, gradients: Array) -> None:
        """Take in the gradients of these markers, as markers x responses x traits."""
        sizes = np.sqrt(np.einsum("jbt,jbt->bj", gradients, gradients))
        if not self.penalty.by_rows:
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
        """The lambda_max at `rank`. Call it once all markers are added."""
        if not self.penalty.by_rows:
            kernel = self.penalty.kernel(*self.kept.shape[1:])
            order = np.argsort([-np.abs(own).max() for own in self.kept])
            for b in steps(order.tolist(), "threshold"):
                self._try(b, kernel, self.kept[b].astype(float))
        return self._floor

    def _try(self, b: int, kernel: Kernel, gradient: Array) -> None:
        """One proximal step tells whether the dual norm, which takes many, can matter."""
        least = max(self._floor, self.found[b])
        if least == 0 or kernel.proximal(gradient, least).any():
            self.found[b] = max(self.found[b], kernel.dual(gradient))
