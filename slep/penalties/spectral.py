"""Penalties on singular values."""

from dataclasses import dataclass

from slep._core.types import Indices
from slep._ext.penalties import trace
from slep.penalties.base import Kernel, Penalty
from slep.penalties.column_map import ColumnMap
from slep.penalties.derived import on_penalised
from slep.penalties.terms import SingularValues


@dataclass(frozen=True, eq=False)
class TraceNorm(Penalty):
    """The trace norm, or nuclear norm, which gives the matrix of coefficients a low rank.

        Ω(x) = the sum of the singular values of x

    Use it with several responses or tasks. They then depend on a few shared combinations of the
    features. It does not select features.
    """

    def kernel(self, n: int, k: int) -> Kernel:
        return trace.TraceNorm(n, k)

    def terms(self, live: Indices, n: int, k: int) -> SingularValues:
        return SingularValues(len(live), k)

    def unpenalised(self, kernel: Kernel) -> None:
        return None

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        return on_penalised(self, columns)
