"""Groups, graphs and masks, from MATLAB's forms to the library's."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import scipy.sparse

from slep._core.labels import ABSENT, as_labels, places
from slep._core.sparse import is_sparse
from slep._core.types import Indices
from slep.bridge.certified import values
from slep.bridge.certified.wording import Refusal


class Axis:
    """The columns of A, or the responses: how many there are, what they are called, their names."""

    def __init__(self, count: int, called: str, names: list[Hashable] | None = None) -> None:
        self.count, self.called, self.names = count, called, names

    def subset(self, value: Any, name: str) -> Indices:
        """Read a subset that is given as indices, a logical mask or names."""
        if not (isinstance(value, str) or values.is_words(value)):
            return values.places(value, name, self.count, self.called)
        return self._named(as_labels(np.ravel(value, "F")), name)

    def _named(self, wanted: list[Hashable], name: str) -> Indices:
        if self.names is None:
            raise Refusal(
                f"{name} holds the name {wanted[0]!r:.60}, but the {self.called} have no names; "
                "give indices, or for the columns of A 'PredictorNames'"
            )
        if (found := places(wanted, self.names)).min() < 0:
            fault = "is not one of the" if found.min() == ABSENT else "is repeated in"
            raise Refusal(
                f"{name} holds {wanted[found.argmin()]!r:.60}, which {fault} 'PredictorNames'"
            )
        return found

    def groups(self, value: Any, name: str) -> Any:
        """Read groups: a cell of subsets, one label each, or one logical column per group."""
        if isinstance(value, list):
            stem = name.strip("'")
            return [self.subset(own, f"{stem}{{{g + 1}}}") for g, own in enumerate(value)]
        if not isinstance(value, str | dict) and value.shape not in self._vectors():
            return self._of_members(value, name)
        return values.labels(value, name).ravel()

    def _vectors(self) -> list[tuple[int, int]]:
        return [(self.count, 1), (1, self.count)]

    def _of_members(self, value: Any, name: str) -> list[Indices]:
        if values.is_numeric(value) and len(value.shape) == 2 and value.shape[0] == self.count:
            table = scipy.sparse.csc_array(value)
            if (table.data == 1).all():
                return np.split(table.indices.astype(np.intp), table.indptr[1:-1])
        raise Refusal(
            f"{name} is {values.size_of(value)}, but there are {self.count} {self.called}; give "
            "one label for each, a cell of index vectors, or a logical matrix with one column "
            "per group"
        )

    def graph(self, value: Any, name: str) -> Any:
        """Read a graph: an adjacency matrix, or rows [a, b] or [a, b, weight]."""
        if not values.is_numeric(value) or len(value.shape) != 2:
            raise values.wrong(name, value, "a matrix; for a graph object G give adjacency(G)")
        is_square = value.shape == (self.count, self.count)
        if not is_sparse(value) and value.shape[1] in (2, 3):
            edges = np.array(value, float)
            # No edge has an end below 1.
            if not (is_square and (edges[:, :2] < 1).any()):
                edges[:, :2] = values.from_1(edges[:, :2], name, self.count, self.called)
                return edges
        if not is_square:
            raise Refusal(
                f"{name} is {values.size_of(value)}, but there are {self.count} {self.called}; "
                f"give a {self.count} x {self.count} adjacency matrix, or one row [a, b] or "
                "[a, b, weight] per edge"
            )
        return scipy.sparse.csr_array(value, dtype=float)


def read_mask(value: Any, name: str, counts: set[int]) -> Any:
    """Transposed, since MATLAB's image(mask) runs down the columns."""
    mask = values.numbers(value, name)
    if len(odd := mask[(mask != 0) & (mask != 1)]):
        raise Refusal(f"{name} holds {odd[0]:g}; it must be logical, such as image > 0")
    if (count := np.count_nonzero(mask)) not in counts:
        raise Refusal(
            f"{name} has {count} true entries, but A has {max(counts)} columns; each row of A "
            "must be image(mask)"
        )
    return mask.T != 0
