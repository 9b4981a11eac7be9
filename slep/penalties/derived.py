"""Penalties that slep makes from others, for tables with categorical or unpenalised columns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.types import Indices
from slep._ext.penalties.columnwise import ColumnWise
from slep._ext.penalties.some_rows import SomeRows
from slep.penalties.base import Kernel, Penalty
from slep.penalties.column_map import ColumnMap
from slep.penalties.terms import Norms, Terms


@dataclass(frozen=True, eq=False)
class EachResponse(Penalty):
    """The sum over the responses of a sum of norms."""

    penalty: Penalty

    clipping = "before"

    def kernel(self, n: int, k: int) -> Kernel:
        return ColumnWise(self.penalty.kernel(n, 1), k)

    def terms(self, live: Indices, n: int, k: int) -> Terms | None:
        terms = self.penalty.terms(live, n, 1)
        return terms.in_each_column(k) if isinstance(terms, Norms) else None

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        return self.penalty.excluded(n)


@dataclass(frozen=True, eq=False)
class OnSome(Penalty):
    """A penalty on these ascending `rows` of the coefficients, as if there were no others."""

    penalty: Penalty
    rows: Indices

    @property
    def clipping(self) -> Literal["before", "after"] | None:
        return self.penalty.clipping

    @property
    def ties_features(self) -> bool:
        return self.penalty.ties_features

    def kernel(self, n: int, k: int) -> Kernel:
        return SomeRows(self.penalty.kernel(len(self.rows), k), self.rows, n)

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_]:
        free = np.ones((kernel.n, kernel.k), bool)
        own = self.penalty.unpenalised(self.penalty.kernel(len(self.rows), kernel.k))
        free[self.rows] = False if own is None else own
        return free

    def terms(self, live: Indices, n: int, k: int) -> Terms | None:
        is_own = np.isin(live, self.rows)
        terms = self.penalty.terms(np.searchsorted(self.rows, live[is_own]), len(self.rows), k)
        if not isinstance(terms, Norms):
            return None
        picker = scipy.sparse.identity(len(live) * k, format="csr")[is_own.repeat(k)]
        return Norms(scipy.sparse.csr_array(terms.matrix @ picker), terms.starts, terms.weights)

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        if (own := self.penalty.excluded(len(self.rows))) is None:
            return None
        return np.isin(np.arange(n), self.rows[own])


def on_penalised(penalty: Penalty, columns: ColumnMap) -> Penalty:
    """A penalty that is given on the penalised features alone, as a penalty on all."""
    if not len(columns.free):
        return penalty
    if len(columns.free) == columns.n:
        raise ValueError("unpenalized names every column; leave it out, and give a lambda of 0")
    return OnSome(penalty, np.delete(np.arange(columns.n), columns.free))
