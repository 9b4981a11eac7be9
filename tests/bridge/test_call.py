"""``matlab_call`` with each form in which a release of MATLAB delivers an array."""

import inspect
import subprocess
import sys
import tracemalloc
from array import array

import numpy as np
import pytest
import scipy.sparse
from recorded import FOLDER, assert_agrees, cases_of

import slep
from slep._core import foreign_blas
from slep._core.names import TOOLBOX
from slep.bridge import matlab_call, reply, request
from slep.bridge.answer import PROTOCOL
from slep.bridge.functions import described

HOST = {"folder": ".", "threads": 0.0}


@pytest.fixture(autouse=True)
def plain_binding(monkeypatch):
    """The other tests of this process keep Python's own way of loading libraries."""
    monkeypatch.setattr(foreign_blas, "DEEP_BINDING", 0)


def call(style, name, wanted, *parts):
    return matlab_call(float(PROTOCOL), style, name, float(wanted), HOST, *parts)


def read_only(matrix):
    copy = np.array(matrix, order="F")
    copy.flags.writeable = False
    return copy


def as_array(vector):
    return array(vector.dtype.char, vector.ravel().tolist())


# What a row, a column and a matrix become. One number is always a Python scalar.
FORMS = {
    "array.array": (as_array, as_array, memoryview),
    "memoryview": (as_array, memoryview, memoryview),
    "1-D ndarray": (np.ravel, np.ravel, np.asarray),
    "2-D ndarray": (np.asarray, np.asarray, np.asarray),
    "C-ordered ndarray": (np.ravel, np.ascontiguousarray, np.ascontiguousarray),
}


def delivered(part, form):
    if isinstance(part, str):
        return part
    if isinstance(part, dict):
        return {name: delivered(field, form) for name, field in part.items()}
    if part.size == 1:
        return part.item()
    row, column, matrix = FORMS[form]
    return (row if len(part) == 1 else column if part.shape[1] == 1 else matrix)(read_only(part))


def pack(values):
    """What pack_values.m does."""
    kinds, shapes, parts = [], [], []
    for value in values:
        if isinstance(value, dict):
            kind, own = request.STRUCT, [*pack(value.values()), *value]
        elif isinstance(value, list):
            kind, own = request.CELL, pack(value)
        elif isinstance(value, str):
            kind, own = request.TEXT, [value]
        elif scipy.sparse.issparse(value):
            j, i, entries = scipy.sparse.find(value.T)
            kind, own = request.SPARSE, pack([c[:, None] for c in (i + 1, j + 1, entries)])
        elif value.size == 0:
            kind, own = request.EMPTY, []
        else:
            kind, own = request.DOUBLE, [value.reshape(len(value), -1, order="F").astype(float)]
        kinds.append(kind)
        shapes.append((*getattr(value, "shape", (1, 1)), 1)[:3])
        parts += own
    return [np.array([[len(kinds), *kinds, *np.ravel(shapes, "F")]], float), *parts]


def unpack(row):
    """What unpack_values.m does."""
    values = []
    for first, last, *shape, kind in np.reshape(row[2 : 2 + 6 * int(row[1])], (-1, 6)).astype(int):
        data = row[first - 1 : last] if first > 0 else matlab_call(PROTOCOL, "fetch", -1.0 * first)
        if kind == request.TEXT:
            values.append(bytes(map(int, data)).decode())
        elif kind == request.CELL:
            values.append(unpack(data))
        elif kind == request.STRUCT:
            names, *fields = unpack(data)
            values.append(dict(zip(names.split(), fields, strict=True)))
        elif kind in (request.LOGICAL, reply.SCATTERED):
            places, entries = (data, 1) if kind == request.LOGICAL else np.reshape(data, (2, -1))
            values.append(np.zeros(shape[:2], order="F"))
            values[-1].T.flat[np.array(places, int) - 1] = entries
        else:
            values.append(np.reshape(data, shape[:2] if shape[2] == 1 else shape, order="F"))
    return values


def outputs_of(style, name, wanted, parts, form):
    row = call(style, name, wanted, *(delivered(part, form) for part in parts))
    assert isinstance(row, array)
    assert row.typecode == "d"
    assert row[0] != reply.RETRY
    if row[0] != reply.FULL:
        return unpack(row)
    _, error, outputs = unpack(row)
    assert not error
    return outputs


def check(case, outputs):
    for got, expected, tol in zip(outputs, case.out, case.tol.ravel(), strict=True):
        if np.isnan(tol):
            # Lengths may differ here, but never a row for a column.
            assert isinstance(got, dict) or got.shape[0] == 1 or expected.shape[0] != 1
        else:
            assert isinstance(got, dict) or got.shape == expected.shape
            assert_agrees(got, expected, tol)


def answered_cases(file):
    return [case for case in cases_of(file) if case.kind != "error"]


FILES = sorted(path.stem for path in FOLDER.glob("*.mat"))


@pytest.mark.parametrize("file", sorted(set(FILES) - {"sll_opts"}))
def test_packed_arguments_give_the_recorded_outputs_in_every_form(file, tmp_path):
    for case in answered_cases(file)[::15]:
        arguments = case.arguments(tmp_path)
        arguments += [np.empty((0, 0))] * (len(described(case.fn).inputs) - len(arguments))
        for form in FORMS:
            check(case, outputs_of("packed", case.fn, len(case.out), pack(arguments), form))


@pytest.mark.parametrize("file", [file for file in FILES if "kernel" in TOOLBOX[file]])
def test_a_kernel_takes_its_arguments_directly_in_every_form(file, tmp_path):
    checked = 0
    for case in answered_cases(file):
        arguments = case.arguments(tmp_path)
        if all(isinstance(a, str) or (isinstance(a, np.ndarray) and a.size) for a in arguments):
            checked += 1
            for form in FORMS:
                check(case, outputs_of("direct", case.fn, len(case.out), arguments, form))
    assert checked


@pytest.mark.parametrize("file", ["LeastR", "mcLeastR", "tree_mtLogisticR", "tesla", "mat_dual"])
def test_a_solver_takes_its_arguments_directly_in_every_form(file, tmp_path):
    checked = 0
    for case in answered_cases(file)[::3]:
        A, *_, opts = arguments = case.arguments(tmp_path)
        if type(A) is np.ndarray and min(A.shape) > 1 and isinstance(opts, dict):
            checked += 1
            for form in FORMS:
                check(case, outputs_of("direct", case.fn, len(case.out), arguments, form))
    assert checked


@pytest.mark.parametrize(
    ("A", "opts"),
    [
        (array("d", [1, 2]), {}),  # one sample, or one feature
        (np.eye(2), {"x0": (1.0, 2.0)}),  # a cell, which NumPy would take for a vector
        (np.eye(2), {"tol": {}}),
    ],
)
def test_a_solver_asks_for_a_packed_call_where_the_direct_one_is_unclear(A, opts):
    assert call("direct", "mcLeastR", 1, A, np.ones(2), 0.1, opts)[0] == reply.RETRY


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.uint64])
def test_a_kernel_takes_single_and_integer_arrays_directly(form, dtype):
    arguments = [np.array([row], dtype) for row in ([4, 0, 3], [3], [3], [0])]
    (x,) = outputs_of("direct", "eplb", 1, arguments, form)
    assert x.tolist() == [[2], [0], [1]]


@pytest.mark.parametrize("v", [np.array([1j, 2]), array("d"), None, {"a": 1.0}, (1.0, "a")])
def test_a_direct_call_that_fails_asks_for_a_packed_one(v):
    assert call("direct", "eplb", 1, v, 2.0, 1.0, 0.0)[0] == reply.RETRY


@pytest.mark.parametrize("field", [("a", 1.0), {"a": 1.0}, np.array([1j, 2]), 1j, (), print])
def test_a_field_that_nobody_reads_does_not_force_the_packed_form(field):
    A, y, opts = np.eye(2), np.array([3.0, 0]), {"notes": field, "tol": ()}
    assert unpack(call("direct", "LeastR", 1, A, y, 1.0, opts))[0].tolist() == [[2], [0]]
    _, _, (cleaned,) = unpack(call("direct", "sll_opts", 1, opts))
    assert cleaned["tol"] == 1e-3


def test_a_large_output_is_handed_over_without_a_copy(rng):
    outputs = [rng.standard_normal((reply.LARGE_ENTRIES, 2)), np.ones((1, 1))]
    row = reply.answer(outputs, [])
    assert len(row) < 100
    assert matlab_call(PROTOCOL, "fetch", 1.0) is outputs[0]
    _, _, got = unpack(reply.answer(outputs, []))
    assert all(map(np.array_equal, got, outputs))


def test_a_large_matrix_is_read_in_place():
    A = read_only(np.ones((30, 20)))
    (got,), _ = request.unpack(iter([pack([A])[0], memoryview(A)]))
    assert np.shares_memory(got, A)


def test_files_of_another_version_are_refused():
    _, (_, message), _ = unpack(matlab_call(PROTOCOL - 1.0, "packed", "eplb", 1.0, 0.0))
    assert "python -m slep matlab" in message


def test_only_toolbox_functions_can_be_called():
    _, error, _ = unpack(call("packed", "__dir__", 1, 0.0))
    assert error[0] == "slep:ValueError"


def test_matlab_finds_the_entry_at_the_top_of_the_package_without_annotations():
    listed = "import slep; assert 'matlab_call' in vars(slep)"  # MATLAB does not use __getattr__
    subprocess.run([sys.executable, "-c", listed], check=True)
    assert slep.matlab_call is matlab_call
    assert not inspect.get_annotations(matlab_call)


@pytest.mark.parametrize("form", ["memoryview", "2-D ndarray"])
@pytest.mark.parametrize("kind", ["f8", "f4", "i1", "?"])
def test_slep_path_reads_each_form_and_type_of_a_large_matrix_in_place(form, kind, rng):
    A = np.asfortranarray(rng.integers(2, size=(2000, 4000)).astype(kind))
    y, kinds = 1.0 * A[:, 7:8], [request.LOGICAL if kind == "?" else request.STORED, request.DOUBLE]
    layout = np.array([[4, *kinds, request.TEXT, request.DOUBLE, 2000, 2000, 1, 1, 4000, 1, 6, 1]])
    parts = np.c_[layout, np.ones((1, 4))], A, y, "Lambda", np.array([[0.1]])
    parts = [delivered(part, form) for part in parts]
    call("packed", "slep_path", 2, *parts)  # so that its imports are not counted
    tracemalloc.start()
    wanted = slep.fit(A, y.ravel(), slep.penalties.L1(), 0.1 * len(y), standardize=True)
    in_python = tracemalloc.get_traced_memory()[1]
    row = call("packed", "slep_path", 2, *parts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < in_python + A.nbytes / 4
    _, error, (fit,) = unpack(row)
    assert not error
    assert fit["B"][:, 0] == pytest.approx(wanted.coef, abs=1e-6)
