"""The Gram reduction, to which a long least-squares run on a tall A switches."""

import math
from collections.abc import Sequence

import numpy as np

from slep._core.gram import gram_matrix, gram_root
from slep._core.gram_trigger import GramTrigger
from slep._core.types import Array
from slep._ext.designs.dense import Dense
from slep._ext.designs.design import Design
from slep._ext.simd.vectors import inner
from slep._ext.toolbox.live_set import LiveSet
from slep._ext.toolbox.losses import Squares

# The squares of a shorter column may have underflowed. Steps of 1/L make nothing of it anyway.
SHORTEST = 1e-140


class Reduction:
    """It is due once the design has read `budget` columns, which cost about as much as it does.

    It rounds an objective by about 1e-17·‖y‖², which would show in one below the `floor`.
    """

    def __init__(self, design: Design, y: Array, normalisation: Sequence[Array | None]) -> None:
        self.design, self.y, self.normalisation = design, y, normalisation
        self.budget = GramTrigger(design.matrix, design.k).column_limit()
        self.floor = 1e-6 * inner(y, y)
        self._made: tuple[LiveSet, Squares] | None = None

    @staticmethod
    def suits(design: Design) -> bool:
        return GramTrigger(design.matrix, design.k).column_limit() < math.inf

    def __call__(self, x: Array) -> tuple[LiveSet, Squares]:
        """The small problem. It is made from the residual at x, so its rounding is least there."""
        if self._made is None:
            n, k = self.design.n, self.design.k
            residual = (self.y - self.design.forward(x)).reshape(k, -1).T
            gram = gram_matrix(np.asarray(self.design.matrix.array), residual, *self.normalisation)
            root, _ = gram_root(gram, np.sqrt(gram.diagonal()), SHORTEST)
            starts = np.arange(k + 1) * len(root)
            small = Design(Dense(root[:, :n]), starts, True, threads=self.design.pool.threads)
            self._made = LiveSet(small), Squares(root[:, n:].T.ravel() + small.forward(x))
        return self._made
