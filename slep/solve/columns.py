"""Some columns of a design as dense matrices, and which of them rounding cannot tell apart."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgeqp3, dorgqr

from slep._core.types import Array, Indices
from slep._ext.certified.losses.loss import Loss
from slep._ext.designs.column_sums import stored_columns
from slep._ext.designs.design import Design

# A column that lies within this share of its size of the span of others lies in that span.
DEPENDENT = 1e-14
# The workspace per column that lets LAPACK work in blocks.
WORK = 66


class Normalisation(NamedTuple):
    """How features are normalised, one row per task. `shift` was taken off before A was stored."""

    centre: Array
    shift: Array
    scale: Array


class TaskColumns(NamedTuple):
    """One task's `entries` of a prediction, and the columns there, each as a row.

    The design's columns are (stored - centre)·scale. With an intercept, `values` are those centred
    under this task's weights. `sizes` are their weighted lengths before any centring, and
    `given_sizes` before the shift too.
    """

    entries: slice
    stored: Array
    centre: Array
    scale: Array
    values: Array
    sizes: Array
    given_sizes: Array


class Columns(NamedTuple):
    """A design, its loss, and a function that says how the design normalises some features."""

    design: Design
    loss: Loss
    normalisation: Callable[[Indices], Normalisation]

    def by_task(self, features: Indices) -> Iterator[TaskColumns]:
        whole = stored_columns(self.design, features)
        tasks = zip(pairwise(self.design.starts), *self.normalisation(features), strict=True)
        for (start, stop), centre, shift, scale in tasks:
            stored, weights = whole[:, start:stop], self.loss.sample_weights[start:stop]
            stored[:, weights == 0] = centre[:, None]
            values, mass = (stored - centre[:, None]) * scale[:, None], weights.sum()
            squares = values**2 @ weights
            if self.loss.has_intercept:
                values -= (values @ weights / mass)[:, None]
            sizes = (np.sqrt(squares + mass * (c * scale) ** 2) for c in (centre, centre + shift))
            yield TaskColumns(slice(start, stop), stored, centre, scale, values, *sizes)


def pivoted_qr(matrix: Array, sizes: Array) -> tuple[Array, Array, Indices]:
    """Q, R and the order of the independent columns, with Q·R = (matrix / sizes)[:, order]."""
    if matrix.size == 0:
        return matrix[:, :0], np.empty((0, 0)), np.empty(0, np.intp)
    # SciPy's qr costs as much as a whole small fit, so LAPACK is called directly.
    room = WORK * (matrix.shape[1] + 1)
    packed, order, reflectors = dgeqp3(matrix / np.where(sizes > 0, sizes, 1), room, True)[:3]
    rank = int(np.count_nonzero(np.minimum.accumulate(np.abs(packed.diagonal())) > DEPENDENT))
    r, q = packed[:rank, :rank] * np.tri(rank).T, packed[:, :rank]
    if rank:
        q = dorgqr(q, reflectors[:rank], room, True)[0]
    return q, r, order[:rank].astype(np.intp) - 1
