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
    """The symmetric adjacency matrix of the voxels that share a face, for GraphFused(features=...).

    Args:
        mask: A boolean array with 1, 2 or 3 axes. Or a tuple, the shape of an image that is used
            whole. The features are in the order of ``image[mask]``.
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
    """The Tree penalty of nested spatial blocks: a quadtree in 2-D, and an octree in 3-D.

    The blocks have sides of 1, 2, 4 and so on, from the corner of the box around the mask, for as
    long as there are several. Each block weighs 1. Weights that grow with the size predicted no
    better on simulated images, and kept more voxels.

    Args:
        mask: As in grid_graph.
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
