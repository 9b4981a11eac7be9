"""Reading .mat, NumPy and LIBSVM files."""

import struct
import zlib

import h5py
import hdf5storage
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

from slep.files import list_variables, load, read_variables

A = np.array([[1.5, 0, 2], [0, -3, 0], [4, 0, 0], [0, 5, 6]])
Y = np.array([1.0, -1, 1, 2])


def save_v73(path, variables):
    hdf5storage.savemat(str(path), variables, store_python_metadata=False)


def add_sparse_v73(path, name, matrix):
    """As MATLAB lays it out, which hdf5storage does not do."""
    with h5py.File(path, "a") as file:
        group = file.create_group(name)
        group.attrs.update(
            MATLAB_class=np.bytes_("double"), MATLAB_sparse=np.uint64(matrix.shape[0])
        )
        group["jc"] = matrix.indptr.astype(np.uint64)
        if matrix.nnz:
            group["data"], group["ir"] = matrix.data, matrix.indices.astype(np.uint64)


SAVERS = {
    "v6": scipy.io.savemat,
    "v7": lambda path, variables: scipy.io.savemat(path, variables, do_compression=True),
    "v7.3": save_v73,
}


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_every_version_of_mat_gives_the_same_values(tmp_path, save):
    ind, cube = np.array([[1.0], [3], [1]]), np.arange(24.0).reshape(2, 3, 4)
    opts = {"ind": ind, "fName": "LeastR", "x0": np.empty((0, 0))}
    names = np.array(["a", "größe", "c"], object)
    save(tmp_path / "d.mat", {"X": A, "Y": Y, "opts": opts, "names": names, "cube": cube})
    data, found = load(tmp_path / "d.mat"), read_variables(tmp_path / "d.mat")
    assert (data.A.tolist(), data.y.tolist()) == (A.tolist(), Y.tolist())
    assert data.feature_names == names.tolist()
    assert found["opts"]["ind"].tolist() == ind.tolist()
    assert (found["opts"]["fName"], found["opts"]["x0"].size) == ("LeastR", 0)
    assert found["cube"].tolist() == cube.tolist()
    assert list_variables(tmp_path / "d.mat")["X"][:2] == ((4, 3), "double")


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_cell_arrays_are_tasks(tmp_path, save):
    cells = {name: np.empty(2, object) for name in "Ay"}
    for k, rows in enumerate([slice(0, 1), slice(1, 4)]):
        cells["A"][k], cells["y"][k] = A[rows], Y[rows, None]
    save(tmp_path / "d.mat", cells)
    data = load(tmp_path / "d.mat")
    assert np.vstack(data.A).tolist() == A.tolist()
    assert [y.tolist() for y in data.y] == [[1], [-1, 1, 2]]


@pytest.mark.parametrize("dense", [A, 0 * A], ids=["entries", "zeros"])
def test_a_sparse_matrix_stays_sparse(tmp_path, dense):
    matrix = scipy.sparse.csc_array(dense)
    scipy.io.savemat(tmp_path / "old.mat", {"A": matrix})
    save_v73(tmp_path / "new.mat", {"y": Y})
    add_sparse_v73(tmp_path / "new.mat", "A", matrix)
    scipy.sparse.save_npz(tmp_path / "scipy.npz", matrix)
    for name in ("old.mat", "new.mat", "scipy.npz"):
        assert load(tmp_path / name, ()).A.toarray().tolist() == dense.tolist()


def test_sparse_indices_outside_the_matrix_are_refused(tmp_path):
    matrix = scipy.sparse.csc_array(A)
    matrix.indices[0] = 99
    save_v73(tmp_path / "d.mat", {"y": Y})
    add_sparse_v73(tmp_path / "d.mat", "A", matrix)
    with pytest.raises(OSError, match=r"d\.mat cannot be read"):
        load(tmp_path / "d.mat")


def test_numpy_files_give_the_response_by_name_or_by_column(tmp_path):
    np.savez(tmp_path / "d.npz", design=A, score=Y, feature_names=["a", "b", "c"])
    np.save(tmp_path / "d.npy", np.column_stack([Y, A]))
    named, numbered = (
        load(tmp_path / "d.npz", "Score", features="design"),
        load(tmp_path / "d.npy", 1),
    )
    for data in (named, numbered):
        assert (data.A.tolist(), data.y.tolist()) == (A.tolist(), Y.tolist())
    assert (named.feature_names, numbered.feature_names) == (["a", "b", "c"], [2, 3, 4])
    with pytest.raises(ValueError, match="no variable A or X; it has design, score"):
        load(tmp_path / "d.npz")


def test_a_pickle_is_not_loaded(tmp_path):
    np.save(tmp_path / "d.npy", np.array([{}], object))
    with pytest.raises(OSError, match="pickle"):
        load(tmp_path / "d.npy", ())


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_features_keep_the_numbers_of_the_file(tmp_path, zero_based):
    dump_svmlight_file(A, Y, str(tmp_path / "heart_scale"), zero_based=zero_based)
    data = load(tmp_path / "heart_scale")
    assert (data.A.toarray().tolist(), data.y.tolist()) == (A.tolist(), Y.tolist())
    assert list(data.feature_names) == ([0, 1, 2] if zero_based else [1, 2, 3])


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csc_array])
def test_a_nan_is_reported_with_its_place(tmp_path, form):
    scipy.io.savemat(tmp_path / "d.mat", {"A": form(np.where(A == 5, np.nan, A)), "y": Y})
    with pytest.raises(ValueError, match="nan in row 4, column 2"):
        load(tmp_path / "d.mat")


def test_a_file_that_declares_more_than_memory_holds_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("slep._core.limits.memory", lambda: 64e9)
    huge = (10**6, 10**6)
    with (tmp_path / "d.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": huge}
        np.lib.format.write_array_header_1_0(file, header)
    scipy.io.savemat(old := tmp_path / "old.mat", {"A": A})
    old.write_bytes(old.read_bytes().replace(struct.pack("<2i", 4, 3), struct.pack("<2i", *huge)))
    save_v73(tmp_path / "new.mat", {"y": Y})
    with h5py.File(tmp_path / "new.mat", "a") as file:
        file.create_dataset("A", huge, float, chunks=(10, 10))
    (tmp_path / "d.svm").write_text("1 2000000000:1\n")
    for name in ("d.npy", "old.mat", "new.mat", "d.svm"):
        with pytest.raises(ValueError, match=r"needs [\d,.]+ GB"):
            load(tmp_path / name, ())
    assert read_variables(tmp_path / "new.mat", ["y"])["y"].size == 4


@pytest.mark.parametrize("name", ["d.mat", "d.npy", "d.npz", "d.xlsx"])
def test_a_file_of_another_kind_is_an_os_error(tmp_path, name):
    if name == "d.xlsx":
        pytest.importorskip("python_calamine", reason="it needs Python 3.11")
    (tmp_path / name).write_text("# Created by Octave\n" * 20)
    with pytest.raises(OSError, match=f"{name} cannot be read as"):
        load(tmp_path / name)


def element(kind, content):
    if 0 < len(content) <= 4:
        return struct.pack("<2H", kind, len(content)) + content.ljust(4, b"\0")
    return struct.pack("<2I", kind, len(content)) + content + bytes(-len(content) % 8)


def matrix(of_class, *parts):
    return element(14, element(6, struct.pack("<2I", of_class, 0)) + b"".join(parts))


def array(name, of_class, shape, *content):
    return matrix(of_class, element(5, struct.pack("<2i", *shape)), element(1, name), *content)


def an_object(name, of_class):
    handle = array(b"", 13, (6, 1), element(6, bytes(24)))
    return matrix(17, *(element(1, text) for text in (name, b"MCOS", of_class)), handle)


def doubles_in_bytes(name, values, imaginary=False):
    flags, parts = 6 | 0x800 * imaginary, [element(2, bytes(values))] * (1 + imaginary)
    return array(name, flags, (len(values), 1), *parts)


def save_elements(path, *variables, compress=False):
    scipy.io.savemat(path, {})
    with path.open("ab") as file:
        for variable in variables:
            packed = zlib.compress(variable)
            file.write(struct.pack("<2I", 15, len(packed)) + packed if compress else variable)
    return path


@pytest.mark.parametrize("compress", [False, True])
def test_objects_do_not_hide_the_arrays_beside_them(tmp_path, compress):
    path = save_elements(
        tmp_path / "d.mat",
        an_object(b"T", b"table"),
        doubles_in_bytes(b"X", [1, 2, 3]),
        an_object(b"measured_on", b"datetime"),
        doubles_in_bytes(b"y", [4, 5, 6]),
        array(b"", 9, (1, 8), element(2, bytes(8))),  # where MATLAB keeps the objects' contents
        compress=compress,
    )
    kinds = {name: variable.kind for name, variable in list_variables(path).items()}
    assert kinds == {
        "T": "table object",
        "X": "double",
        "measured_on": "datetime object",
        "y": "double",
    }
    assert (load(path).y.tolist(), read_variables(path)["T"]) == ([4, 5, 6], None)
    for role in "features", "response", "weights":
        with pytest.raises(ValueError, match=r"T in .* is a MATLAB object.*table2array"):
            load(path, **{role: "T"})


def test_names_in_a_string_array_give_way_to_numbers(tmp_path):
    variables = doubles_in_bytes(b"X", [1, 2]), an_object(b"names", b"string")
    with pytest.warns(UserWarning, match="no names.*cellstr"):
        assert list(load(save_elements(tmp_path / "d.mat", *variables), ()).feature_names) == [1]


def test_doubles_that_were_stored_as_bytes_are_doubles(tmp_path):
    cells = (
        doubles_in_bytes(b"", [200]),
        doubles_in_bytes(b"", [2], True),
        an_object(b"", b"string"),
    )
    found = read_variables(
        save_elements(
            tmp_path / "d.mat",
            doubles_in_bytes(b"A", [100, 200]),
            doubles_in_bytes(b"z", [3], True),
            array(b"cells", 1, (1, 3), *cells),
        )
    )
    assert (found["A"].T @ found["A"]).item() == 50_000
    assert (found["cells"][0] * 2).item() == 400
    assert (found["z"].item(), found["cells"][1].item(), found["cells"][2]) == (
        3 + 3j,
        2 + 2j,
        None,
    )


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
@pytest.mark.parametrize("kind", [np.int8, np.uint64, np.float32, bool, complex])
def test_an_array_keeps_its_class(tmp_path, save, kind):
    save(tmp_path / "d.mat", {"A": np.eye(2, dtype=kind), "s": {"A": np.eye(2, dtype=kind)}})
    found = read_variables(tmp_path / "d.mat")
    assert found["A"].dtype == found["s"]["A"].dtype == kind


def test_whole_numbers_as_names_keep_every_digit(tmp_path):
    scipy.io.savemat(tmp_path / "d.mat", {"A": A, "names": [7157.0, 1234567.0, 3.0]})
    assert list(map(str, load(tmp_path / "d.mat", ()).feature_names)) == ["7157", "1234567", "3"]
