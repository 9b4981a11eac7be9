"""How scripts call the kernels, and what becomes of unusual input, for all kernels at once."""

import copy
from contextlib import suppress

import numpy as np
import pytest
import scipy.sparse
from habits import spoilt
from numpy.testing import assert_array_equal, assert_equal

import slep

v = np.array([3.0, -1, 4, 1, -5, 2])
V = np.c_[v, v[::-1], np.roll(v, 2)]
CUTS, G = np.array([0, 2, 3, 6]), np.array([4, 1, 6, 2, 5, 3])
TREE, ROW_TREE = np.array([[1, 4, 1], [3, 6, 6], [1, 2, 1]]), np.array([[1, 1], [2, 3], [1, 2]])
OVERLAPS, STEERING = np.array([[0, 2], [3, 5], [1, 2]]), (100, 1e-10, 1, 6)


def with_and_without_G(name):
    plain, general = (v, 6, TREE, 3), (v, 6, G, TREE, 3)
    if name.endswith("_mt"):
        plain, general = (V, 6, 3, ROW_TREE, 2), (V, 6, 3, np.array([3, 1, 2]), ROW_TREE, 2)
    return {name: plain, f"general_{name}": general}


# The first argument is the data, and the first 6 after it is its number of rows.
KERNELS = {
    "eplb": (v, 6, 5, 0),
    "epsp": (v, 6, 5, 0),
    "ep1R": (v, v[::-1], 6),
    "epp": (v, 6, 2, 3, 0),
    "eppVector": (v, CUTS, 3, 6, np.ones(3), 2),
    "eppMatrix": (V, 6, 3, 1, 2),
    "eppVectorR": (v, np.ones(3), CUTS, 6, 3),
    "ep21R": (V, v, 6, 3),
    "ep21d": (V, 6, 3, 5, 0),
    "epsgLasso": (V, 6, 3, 1, 1, 2),
    "computeLambda2Max": (v, 6, TREE, 3),
    "flsa": (v, np.zeros(5), 1, 1, 6, *STEERING),
    "tesla_proj": (V, np.zeros((6, 2)), 1, 1, 6, 3, *STEERING),
    "overlapping": (v, 6, 2, 1, 1, OVERLAPS, G - 1, np.zeros(6), 100, 2, 1e-8),
    "sequence_bottomup": (v, 6),
    "sequence_topdown": (v, 6),
    "orderTreeBinary": (v, 6),
    "orderTreeDepth1": (v, 6),
}
for stem in ("altra", "altra_mt", "treeNorm", "findLambdaMax", "findLambdaMax_mt"):
    KERNELS |= with_and_without_G(stem)

every = pytest.mark.parametrize("name", KERNELS)


def run(name, *arguments):
    result = getattr(slep, name)(*arguments)
    return [np.ravel(part) for part in (result if isinstance(result, tuple) else [result])]


def on(name, data):
    return run(name, data, *KERNELS[name][1:])


@every
def test_arguments_may_have_any_real_type_and_layout(name):
    expected = run(name, *KERNELS[name])
    forms = [
        np.float32,
        np.int8,
        lambda value: np.asarray(value).tolist(),
        lambda value: np.array(value, float, ndmin=2, order="F"),
        lambda value: np.broadcast_to(np.array(value, ">f8"), np.shape(value)),
        lambda value: np.stack([value, value], axis=-1).astype(float)[..., 0],
    ]
    for form in forms:
        assert_equal(run(name, *map(form, KERNELS[name])), expected)
    assert_equal(on(name, scipy.sparse.csc_matrix(KERNELS[name][0])), expected)


@every
def test_no_input_is_changed_or_handed_back(name):
    arguments = [np.array(value, float) for value in KERNELS[name]]
    before = copy.deepcopy(arguments)
    outputs = run(name, *arguments)
    assert_equal(arguments, before)
    assert not any(np.shares_memory(output, given) for output in outputs for given in arguments)


@pytest.mark.parametrize("name", [name for name, (data, *_) in KERNELS.items() if data.ndim == 1])
def test_a_row_gives_a_column_and_a_flat_vector_stays_flat(name):
    for shape, expected in [((6,), (6,)), ((1, 6), (6, 1)), ((6, 1), (6, 1))]:
        result = getattr(slep, name)(v.reshape(shape), *KERNELS[name][1:])
        first = result[0] if isinstance(result, tuple) else result
        assert isinstance(first, float) or first.shape == expected


@every
def test_only_the_leading_entries_are_read(name):
    data = KERNELS[name][0]
    longer = np.append(data.ravel("F"), [np.nan, 7])
    for larger in [longer, longer[None], *([np.c_[data, np.full(6, np.nan)]] * (data.ndim - 1))]:
        assert_equal(on(name, larger), on(name, data))


@every
def test_data_that_is_short_misshapen_complex_or_not_finite_is_rejected(name):
    data = KERNELS[name][0]
    misshapen = [data.reshape(3, -1), data.ravel()[1:], data[:0], np.r_[V, V], "text", None]
    for bad in [*misshapen, *(spoilt(data, value) for value in (np.nan, np.inf, 1j))]:
        with pytest.raises(ValueError, match=r"^[uvxUVX] "):
            on(name, bad)


@every
def test_a_size_that_does_not_fit_is_rejected(name):
    arguments = list(KERNELS[name])
    place = next(i for i, value in enumerate(arguments) if np.ndim(value) == 0 and value == 6)
    for size in (7, -1, 5.5, 2**31 + 6, 2**62, 1e300, np.nan, [6, 6]):
        arguments[place] = size
        with pytest.raises(ValueError, match=r"\w"):
            run(name, *arguments)


@every
def test_any_one_wild_number_gives_an_error_or_a_result_without_nan(name):
    for place, value in enumerate(KERNELS[name]):
        for entry in range(np.size(value)):
            for wild in (0, -1, 0.5, 7, 2**31, -(2**40), 1e150, 1e-150, np.inf, np.nan):
                arguments = [np.array(given, float) for given in KERNELS[name]]
                arguments[place].flat[entry] = wild
                with suppress(ValueError):
                    assert_array_equal(np.isnan(run(name, *arguments)[0]), False)


@every
def test_a_surplus_argument_is_a_type_error(name):
    with pytest.raises(TypeError):
        run(name, *KERNELS[name], 1)
