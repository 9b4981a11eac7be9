"""Compiled code refuses an array whose raw data it would misread."""

import numpy as np
import pytest

from slep._ext.core.tiled import cholesky
from slep._ext.designs.column_sums import column_sums
from slep._ext.designs.dense import Dense
from slep._ext.designs.design import Design
from slep._ext.simd.vectors import inner
from slep._ext.toolbox.losses import Squares


def design():
    return Design(Dense(np.eye(4)), np.array([0, 4]))


TAKE_DOUBLES = {
    "held": Squares,
    "inner": lambda v: inner(v, np.ones(4)),
    "moments": lambda v: design().moments(v),
    "column_sums": lambda v: column_sums(design(), np.arange(2), v),
}
MISREAD = {
    "singles": (np.ones(4, np.float32), "needs float64, but got float32"),
    "integers": (np.ones(4, np.int64), "needs float64, but got int64"),
    "swapped": (np.ones(4, np.dtype(float).newbyteorder()), "needs float64, but got [<>]f8"),
    "strided": (np.ones(8)[::2], "needs C order"),
}


@pytest.mark.parametrize("call", TAKE_DOUBLES.values(), ids=TAKE_DOUBLES)
@pytest.mark.parametrize(("array", "message"), MISREAD.values(), ids=MISREAD)
def test_doubles_must_be_native_and_contiguous(call, array, message):
    call(np.ones(4))
    with pytest.raises(TypeError, match=message):
        call(array)


def test_indices_must_be_as_wide_as_a_pointer():
    with pytest.raises(TypeError, match="but got int16"):
        Design(Dense(np.eye(4)), np.array([0, 4], np.int16))


def test_the_tiled_routines_refuse_a_layout_that_they_cannot_read():
    with pytest.raises(TypeError, match="strides"):
        cholesky(np.eye(3))
    with pytest.raises(ValueError, match="square"):
        cholesky(np.ones((3, 2), order="F"))
