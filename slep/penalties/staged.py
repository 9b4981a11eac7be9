"""What the penalties with less bias share. Each is fitted in stages, from a convex penalty."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from slep._core.types import ArrayLike
from slep.penalties.base import Kernel, Penalty
from slep.penalties.column_map import ColumnMap
from slep.penalties.columns import OnColumns
from slep.penalties.index_sets import IndexSets


@dataclass(frozen=True, eq=False)
class Staged(Penalty):
    """A penalty that is not a norm. `convex` says which features are free, excluded or grouped."""

    @property
    @abstractmethod
    def convex(self) -> Penalty:
        """The convex penalty that is used in the first stage of the fit."""

    def kernel(self, n: int, k: int) -> Kernel:
        return self.convex.kernel(n, k)

    @property
    def clipping(self) -> Literal["before", "after"] | None:
        return self.convex.clipping

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        return self.convex.unpenalised(kernel)

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        return self.convex.excluded(n)

    @property
    def feature_groups(self) -> IndexSets | None:
        return self.convex.feature_groups

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        return self.convex.on_columns(columns, k)

    def _prepared(self, x: ArrayLike, name: str) -> NoReturn:
        raise ValueError(
            f"{type(self).__name__} depends on the data, so it has no value, proximal step or "
            "dual norm of its own; give it to slep.fit or slep.path"
        )

    def __mul__(self, factor: float) -> NoReturn:
        raise ValueError(f"{type(self).__name__} takes no factor; multiply lam instead")

    __rmul__ = __mul__


def as_given(penalty: Penalty) -> Penalty:
    """The user's penalty, which resampling may have tied to the columns of a table."""
    return penalty.penalty if isinstance(penalty, OnColumns) else penalty
