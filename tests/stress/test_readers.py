"""The tree file, recordings, gene sets and the request from MATLAB, with any damage."""

import struct
import zlib
from array import array

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from bare_search import case_of, cells, save
from hypothesis import given
from hypothesis import strategies as st
from spoilers import CHANGES, NUMBERS, places, spoil

import slep
from slep.bridge import reply, request
from slep.bridge.answer import PROTOCOL, answer
from slep.files import read_gmt, read_variables
from slep.testing import Outcome, read_cases, verify, verify_file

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


def lasso_call():
    arguments = [np.eye(3), U[:3], 0.1, {"rFlag": 1.0}]
    return arguments, list(slep.LeastR(*arguments))


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A path, and the bytes of an uncompressed recording."""
    arguments, out = lasso_call()
    case = case_of("LeastR", ["@A", *arguments[1:]], out)
    path = save(tmp_path_factory.mktemp("mat") / "calls.mat", [case], A=scipy.sparse.eye(3).tocsc())
    assert not verify_file(path).failures
    return path, path.read_bytes()


def compressed(content):
    """As save -v7 stores the first variable."""
    packed = zlib.compress(content[128:])
    return content[:128] + struct.pack("=2I", 15, len(packed)) + packed


@pytest.mark.parametrize("byte", [0, 1, 14, 255])
def test_a_wrong_type_or_size_in_a_mat_file_does_not_crash(byte, recording):
    """Each lies at a multiple of 4 bytes. SciPy alone crashes on some, or takes gigabytes."""
    (path, whole), refusals = recording, []
    for place in range(128 + 3 * (byte == 255), len(whole), 4):
        path.write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
        try:
            read_cases(path)
        except (OSError, ValueError) as error:
            refusals.append(str(error))
    assert len(refusals) > 50
    assert all(refusal.startswith(str(path)) for refusal in refusals)


@given(st.integers(0, 10_000))
def test_a_recording_that_is_cut_short_is_refused(recording, length):
    path, whole = recording
    path.write_bytes(whole[: length % (len(whole) - 8)])
    with pytest.raises((OSError, ValueError), match=path.name):
        read_cases(path)


@pytest.mark.parametrize("stored", [bytes, compressed])
@pytest.mark.parametrize("value", [cells([1.0]), {"a": 1.0}, {}], ids=["cell", "struct", "bare"])
def test_a_container_that_declares_more_than_it_has_is_refused(value, stored, tmp_path):
    scipy.io.savemat(path := tmp_path / "v.mat", {"v": value})
    content = bytearray(path.read_bytes())
    struct.pack_into("=I", content, 160, 50_000_000)  # its number of rows
    path.write_bytes(stored(content))
    with pytest.raises(OSError, match=r"v is damaged: it (ends too soon|declares 50,000,000)"):
        read_variables(path)


def test_cells_that_are_nested_without_end_are_refused(tmp_path):
    scipy.io.savemat(path := tmp_path / "v.mat", {"v": cells([1.0])})
    content = path.read_bytes()
    path.write_bytes(compressed(content[:128] + 100_000 * content[128:176] + content[176:]))
    with pytest.raises(OSError, match="nested more than 100 deep"):
        read_variables(path)


STORABLE = [
    *(how for how in CHANGES if how not in ("masked", "of type f2", "of type g", "dok_array")),
    *(*NUMBERS, "text", "a dict", "an empty list", "1j", "three axes"),
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("part", [0, 1], ids=["arguments", "outputs"])
@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from(STORABLE)), min_size=1, max_size=3))
def test_a_recorded_call_with_any_values_gets_a_verdict(part, recording, changes):
    parts = lasso_call()
    for place, how in changes:
        found = places(parts[part])
        container, key = found[place % len(found)]
        container[key] = spoil(container[key], how)
    assert "1 call: " in verify_file(save(recording[0], [case_of("LeastR", *parts)])).text


def test_a_vast_sparse_output_is_not_made_dense(tmp_path):
    (arguments, (x, *_)), vast = lasso_call(), scipy.sparse.csc_array((2 * 10**9, 10**4))
    cases = [case_of("LeastR", arguments, out) for out in ([vast], [x, vast])]
    as_x, as_objectives = read_cases(save(tmp_path / "calls.mat", cases))
    with pytest.raises(ValueError, match=r"2000000000 x 10000 needs 160,000\.0 GB"):
        verify(as_objectives)
    verdict = verify(as_x)
    assert verdict.outcome is Outcome.DIFFERENT
    assert "MATLAB's has 2000000000 x 10000" in str(verdict)


pieces = st.sampled_from([b"\t", b"\t", b"\n", b"\r", b"a", b"B", b" ", b'"', b"\0", b"\xff"])


@given(st.lists(pieces, max_size=12), st.sampled_from([None, ["A", "b"]]))
def test_gene_sets_with_any_ending_are_refused_by_name_or_are_sets(file, ending, features):
    file.write_bytes(b"first\t\ta\t" + b"".join(ending))
    try:
        sets = read_gmt(file, features)
    except ValueError as error:
        assert file.name in str(error)  # noqa: PT017
        return
    assert sets["first"][0] == ("A" if features else "a")
    assert all(word and word.isprintable() for name in sets for word in (name, *sets[name]))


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
