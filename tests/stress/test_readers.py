"""The tree file and the request from MATLAB, with any damage."""

from array import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spoilers import NUMBERS

import slep
from slep.bridge import reply, request
from slep.bridge.answer import PROTOCOL, answer

U = np.array([1.0, 4, 2, 6, 3, 5])
RECORDS = [1, 2, 2, 3, 2, 2, 4, 5, 3, 1, 6]
words = st.one_of(st.integers(-1, 7), st.sampled_from([2**31, 2**63, -(2**63), "1.5", "x", ""]))
edits = st.lists(st.tuples(st.integers(0, len(RECORDS) - 1), st.lists(words, max_size=3)))


def edges_of(numbers):
    while numbers:
        node, count, *rest = numbers
        yield from ((node - 1, child - 1) for child in rest[:count])
        numbers = rest[count:]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("trees") / "tree.txt"


@pytest.mark.parametrize("repeat", range(4))
@given(edits, st.sampled_from([" ", "\n", "\r\n", "\t"]))
def test_an_edited_tree_file_is_refused_by_name_or_is_a_tree(file, repeat, edits, space):
    parts = [[word] for word in RECORDS]
    for position, replacement in edits[:repeat]:
        parts[position] = replacement
    text = space.join(str(word) for part in parts for word in part)
    file.write_bytes(text.encode())
    try:
        x = slep.orderTree(file, U, 1, 6)
    except ValueError as error:
        assert file.name in str(error)  # noqa: PT017
        return
    parents, children = np.array(list(edges_of([int(word) for word in text.split()]))).T
    assert sorted(children) == [1, 2, 3, 4, 5]
    assert (x[parents] >= x[children]).all()
    assert x.sum() == pytest.approx(U.sum())


@given(st.binary(max_size=10))
def test_a_few_arbitrary_bytes_are_no_tree(file, content):
    file.write_bytes(content)
    with pytest.raises(ValueError, match="is not a tree"):
        slep.orderTree(file, U, 1, 6)


def layout(*values):
    """Of (kind, rows, columns) for each value."""
    return np.array([len(values), *np.c_[values, np.ones(len(values))].ravel("F")])


def sparse_lasso():
    """The parts of LeastR(sparse([1 0; 0 2; 3 0]), [1; 2; 3], 0.1, struct('tol', 0.5))."""
    column, number = (request.DOUBLE, 3, 1), (request.DOUBLE, 1, 1)
    return [
        layout((request.SPARSE, 3, 2), column, number, (request.STRUCT, 1, 1)),
        *(layout(column, column, column), *np.array([[1.0, 3, 2], [1, 1, 2], [1, 3, 2]])),
        *(np.array([1.0, 2, 3]), np.array([0.1]), layout(number), np.array([0.5]), "tol"),
    ]


HOST = {"folder": ".", "threads": 0.0}


def test_the_undamaged_request_is_answered():
    assert answer(PROTOCOL, "packed", "LeastR", 1.0, HOST, *sparse_lasso())[0] == 1


# Sizes near 2³¹ are left out: such a sparse matrix is valid, and takes gigabytes.
damage = st.sampled_from([x for x in (*NUMBERS, *range(4, 10)) if x != 2**31] + ["text", None])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("part", range(len(sparse_lasso())))
@given(st.lists(st.tuples(st.integers(0, 16), damage), min_size=1, max_size=3))
def test_a_damaged_request_gets_a_well_formed_reply(part, changes):
    parts = sparse_lasso()
    for entry, value in changes:
        if value is None:
            del parts[part : part + 1]
        elif value == "text" or part >= len(parts) or isinstance(parts[part], str):
            parts[part : part + 1] = [value]
        else:
            parts[part] = np.array(parts[part], float, ndmin=1)
            parts[part][entry % len(parts[part])] = value
    row = answer(PROTOCOL, "packed", "LeastR", 1.0, HOST, *parts)
    assert isinstance(row, array)
    assert (row[0], row[1]) in ((1, 1), (reply.FULL, 3))
    assert np.isfinite(row).all()
    assert row[6 * int(row[1]) - 3] == len(row)  # where the data of the last value ends
