"""Structures for the pixels or voxels of a mask. The features are in the order of image[mask]."""

import math
from numbers import Integral

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.types import ArrayLike
from slep._ext.core.arguments import real_array
from slep.penalties.grouped import Tree
from slep.penalties.index_sets import IndexSets

# The cells of a mask, inside it or not.
MOST_CELLS = 10**8


def grid_graph(mask: ArrayLike | tuple[int, ...]) -> scipy.sparse.csr_array:
    """Build the graph that joins neighbouring pixels or voxels, for `GraphFused(features=...)`.

    Two pixels are neighbours if they share a side, and two voxels if they share a face.

    Args:
        mask: A boolean array with 1, 2 or 3 axes, which is True for the pixels that are features.
            The features are in the order of `image[mask]`. To use a whole image, give its shape as
            a tuple.

    Returns:
        The symmetric n x n adjacency matrix, as a SciPy CSR array.
    """
    inside = _read_mask(mask)
    n = np.count_nonzero(inside)
    number = np.zeros(inside.shape, np.int32)
    number[inside] = np.arange(n)
    pairs = []
    for axis in range(inside.ndim):
        is_in, own = np.moveaxis(inside, axis, 0), np.moveaxis(number, axis, 0)
        both = is_in[:-1] & is_in[1:]
        pairs.append([own[:-1][both], own[1:][both]])
    first, second = np.hstack(pairs)
    upper = scipy.sparse.csr_array((np.ones(len(first)), (first, second)), (n, n))
    return upper + upper.T


def block_tree(mask: ArrayLike | tuple[int, ...]) -> Tree:
    """Build a `Tree` penalty of nested blocks of pixels: a quadtree in 2-D, an octree in 3-D.

    The blocks have sides of 1, 2, 4 and so on, and start at the corner of the mask's bounding box.
    A single block that would cover the whole mask is left out. Each block has the weight 1.

    Args:
        mask: As in `grid_graph`.
    """
    places = np.argwhere(_read_mask(mask))
    places -= places.min(axis=0)
    members, sizes = [], []
    for level in range(max(int(places.max()).bit_length(), 1)):
        blocks = np.ravel_multi_index(tuple(places.T >> level), places.max(axis=0) + 1)
        members.append(np.argsort(blocks, kind="stable"))
        sizes.append(np.unique(blocks, return_counts=True)[1])
    starts = np.append(0, np.cumsum(np.concatenate(sizes)))
    return Tree(IndexSets.of_runs(np.concatenate(members), starts))


def _read_mask(mask: ArrayLike | tuple[int, ...]) -> NDArray[np.bool_]:
    if isinstance(mask, tuple) and all(_is_count(side) for side in mask):
        shape = tuple(map(int, mask))
        _check_shape(shape)
        return np.ones(shape, bool)
    is_plain = isinstance(mask, np.ndarray) and mask.dtype == bool
    values = np.asarray(mask) if is_plain else real_array(mask, "mask")
    _check_shape(values.shape)
    if len(odd := values[(values != 0) & (values != 1)]):
        raise ValueError(
            f"mask holds {odd[0]:g}; it must hold True and False, such as image > 0, or be a tuple "
            "with the shape of the image"
        )
    if not values.any():
        raise ValueError("mask is False everywhere, so there is no feature")
    return values != 0


def _is_count(side: object) -> bool:
    return isinstance(side, Integral) and not isinstance(side, bool)


def _check_shape(shape: tuple[int, ...]) -> None:
    if not 1 <= len(shape) <= 3 or min(shape) < 1:
        raise ValueError(f"mask has shape {shape}; it needs 1, 2 or 3 axes, each at least 1 long")
    if (cells := math.prod(shape)) > MOST_CELLS:
        raise ValueError(f"mask has {cells:,} cells, and the limit is {MOST_CELLS:,}")
