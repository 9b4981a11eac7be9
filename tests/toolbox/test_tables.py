"""A kernel reads its table of groups in column order, whatever the table's shape."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import slep

V = 3 * np.random.default_rng(0).standard_normal((2, 8))
v, G = V[0], np.array([3, 1, 8, 2, 7, 5, 4, 6])
TABLE = np.array([[1, 2, 0.5], [3, 7, 0.7], [1, 7, 0.3], [1, 8, 0.2]]).T
KERNELS = {
    **dict.fromkeys(("altra", "treeNorm", "findLambdaMax", "computeLambda2Max"), (v, 8)),
    **{f"general_{name}": (v, 8, G) for name in ("altra", "treeNorm", "findLambdaMax")},
    **{f"{name}_mt": (V, 2, 8) for name in ("altra", "findLambdaMax")},
    **{f"general_{name}_mt": (V, 2, 8, G) for name in ("altra", "findLambdaMax")},
}
SHAPES = [(-1,), (-1, 1), (1, -1), (4, 3), (2, 6), (3, 2, 2)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("name", KERNELS)
def test_a_tree_may_have_any_shape(name, shape, order):
    kernel, reshaped = getattr(slep, name), np.array(TABLE.reshape(shape, order="F"), order=order)
    assert_array_equal(kernel(*KERNELS[name], reshaped, 4), kernel(*KERNELS[name], TABLE, 4))


@pytest.mark.parametrize("shape", SHAPES)
def test_overlapping_groups_may_have_any_shape(shape):
    def step(w):
        return slep.overlapping(v, 8, 3, 0.1, 1, w, G - 1, [], 100, 2, 1e-8).x

    assert_array_equal(step(TABLE.reshape(shape, order="F")), step(TABLE))


def test_entries_past_the_last_node_are_not_read():
    assert slep.treeNorm([3, -4], 2, [-1, -1, 2, 1, 2, 10, np.nan], 2) == 2 * 7 + 10 * 5


def test_a_table_with_too_few_entries_is_refused():
    with pytest.raises(ValueError, match=r"ind has shape \(11,\)"):
        slep.altra(v, 8, TABLE.ravel("F")[:-1], 4)


def test_the_error_for_one_row_per_node_says_how_the_table_was_read():
    with pytest.raises(ValueError, match=r"of ind .* column order as 3 x 4"):
        slep.altra(v, 8, TABLE.T, 4)


def test_a_solver_needs_three_rows():
    with pytest.raises(ValueError, match=r"opts\.ind has shape \(12,\)"):
        slep.tree_LeastR(V, [1, 2], 0.1, ind=TABLE.ravel("F"))
