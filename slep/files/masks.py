"""The mask of an image, which says where each feature lies."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.drafts import FilePath
from slep._core.limits import check_fits
from slep._core.sparse import densified
from slep.files import formats
from slep.files.variables import Value, is_matrix


class Mask(NamedTuple):
    """The mask of an image, as `read_mask` returns it. Each True cell is one feature.

    Attributes:
        inside: The boolean array, in the shape that the file has.
        by_columns: Whether the features are numbered down the columns, as in MATLAB and R. If not,
            they are numbered along the rows, as in NumPy and in text files.
    """

    inside: NDArray[np.bool_]
    by_columns: bool = False

    @property
    def in_order(self) -> NDArray[np.bool_]:
        """The array with its axes in the order that `slep.penalties.grid_graph` expects."""
        return self.inside.T if self.by_columns else self.inside


def read_mask(path: FilePath, **layout: Any) -> Mask:
    """Read the mask of an image, which has 0 outside and one other number, such as 1, inside.

    Args:
        path: A table; or a .mat or NumPy file with one variable, or with one called mask.
        layout: As in `read_table`.

    Returns:
        A `Mask`. Give its `in_order` to `slep.penalties.grid_graph` or `slep.penalties.block_tree`.
    """
    if formats.is_table(path):
        table = formats.read_table(path, **layout)
        value = table.values(table.without_row_names())
    else:
        value = formats.read_sole_variable(path, "mask")
    return mask_of(value, str(path), counts_by_columns(path))


def counts_by_columns(path: FilePath) -> bool:
    return formats.format_of(path) in ("mat", "r")


def mask_of(value: Value, what: str, by_columns: bool = False) -> Mask:
    if not is_matrix(value) or value.dtype.kind not in "fiub" or not 1 <= value.ndim <= 3:
        raise ValueError(f"{what} is not a mask; it must be an array of 0 and 1 with up to 3 axes")
    check_fits(8 * np.prod(value.shape, dtype=float), what)
    value = densified(value)
    marks = np.unique(value[value != 0])
    if len(marks) != 1 or not np.isfinite(marks[0]):
        held = ", ".join(f"{mark:g}" for mark in marks[:3].tolist()) or "only 0"
        raise ValueError(f"{what} holds {held}; a mask has 1 inside and 0 outside")
    return Mask(value != 0, by_columns)
