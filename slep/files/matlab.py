"""MATLAB's .mat files: through SciPy up to v7, and through h5py for v7.3.

Either way an array keeps MATLAB's shape and class, a struct is a dict, a cell array is a list, and
text is a string or, if it has several rows, a list of them. So are strings and categoricals.
Other objects are None.
"""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from slep._core.extras import require
from slep._core.limits import check_fits
from slep._core.sparse import is_sparse
from slep.files.guards import reading
from slep.files.mat_elements import check_variables
from slep.files.mat_headers import headers, whos
from slep.files.mat_objects import TEXTS, read_objects
from slep.files.variables import Value, Variable, checked_sparse, declared, is_matrix

if TYPE_CHECKING:
    from h5py import Dataset, Group

# SciPy warns from 1.18 on unless it is told which sparse type to give, and cannot be before 1.15.
_SPARSE_ARRAYS: dict[str, Any] = (
    {"spmatrix": False} if np.lib.NumpyVersion(scipy.__version__) >= "1.15.0" else {}
)
_KIND = "a .mat file (as MATLAB and Octave write with save -v7)"
UNREADABLE = (
    "is a MATLAB object that cannot be read in this place; convert it in MATLAB with char, "
    "cellstr, table2array or double"
)
_TYPES: dict[str, type | str] = {"double": float, "single": np.float32, "logical": bool} | {
    f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def list_mat(path: Path) -> dict[str, Variable]:
    with reading(path, _KIND):
        version = scipy.io.matlab.matfile_version(str(path))[0]
        if version == 2:
            with require("h5py", "files").File(path) as nodes:
                return {name: _declared(nodes[name]) for name in nodes if name[0] != "#"}
        found = list(headers(path)) if version else whos(str(path))
    # A logical array may be sparse too, and if it is not, the format holds it to 4 GB.
    return {
        name: Variable(shape, kind, 0) if kind == "logical" else declared(shape, kind)
        for name, shape, kind in found
        if name[:1] not in ("", "_")
    }


def read_mat(path: Path, names: list[str]) -> dict[str, Value]:
    kinds = {name: variable.kind for name, variable in list_mat(path).items()}
    texts = read_objects(path, [name for name in names if kinds[name] in TEXTS])
    found = _read_arrays(path, [name for name in names if name not in texts], kinds) | texts
    return {name: found[name] for name in names}


def _read_arrays(path: Path, names: list[str], kinds: dict[str, str]) -> dict[str, Value]:
    with reading(path, _KIND):
        if scipy.io.matlab.matfile_version(str(path))[0] == 2:
            with require("h5py", "files").File(path) as nodes:
                return {name: _from_hdf5(nodes[name]) for name in names}
        check_variables(path, set(names))
        # MATLAB stores whole numbers in the fewest bytes. SciPy can restore their class, which only
        # it knows inside a container, but it copies each array and drops imaginary parts.
        containers = [name for name in names if kinds[name] in ("cell", "struct")]
        plain = [name for name in names if name not in containers]
        found = {name: _as_class(value, kinds[name]) for name, value in _load(path, plain).items()}
        with warnings.catch_warnings(record=True) as losses:
            warnings.simplefilter("always")
            restored = _load(path, containers, mat_dtype=True)
        found |= _with_complex(restored, _load(path, containers)) if losses else restored
    return found


def _load(path: Path, names: list[str], mat_dtype: bool = False) -> dict[str, Value]:
    options = {"variable_names": names, "mat_dtype": mat_dtype, **_SPARSE_ARRAYS}
    variables = scipy.io.loadmat(str(path), **options) if names else {}
    return {name: _from_scipy(variables.get(name)) for name in names}


def _as_class(value: Value, kind: str) -> Value:
    is_real = is_matrix(value) and value.dtype.kind in "fiu"
    return value.astype(_TYPES[kind], copy=False) if is_real and kind in _TYPES else value


def _with_complex(restored: Value, stored: Value) -> Value:
    if isinstance(stored, dict):
        return {name: _with_complex(restored[name], stored[name]) for name in stored}
    if isinstance(stored, list):
        return list(map(_with_complex, restored, stored))
    return stored if np.iscomplexobj(stored) else restored


def _from_scipy(value: Value) -> Value:
    if is_sparse(value):
        return _as_class(checked_sparse(scipy.sparse.csc_array(value)), "double")
    if type(value) is not np.ndarray:
        return None
    if value.dtype.names:
        structs = [
            {name: _from_scipy(entry[name]) for name in value.dtype.names}
            for entry in value.ravel("F")
        ]
        return structs[0] if len(structs) == 1 else structs
    if value.dtype.kind == "O":
        return [_from_scipy(entry) for entry in value.ravel("F")]
    return _text(value.ravel().tolist()) if value.dtype.kind == "U" else value


def _text(rows: list[str]) -> str | list[str]:
    return [row.rstrip() for row in rows] if len(rows) > 1 else "".join(rows)


def _is_group(node: Dataset | Group) -> bool:
    return isinstance(node, require("h5py", "files").Group)


def _declared(node: Dataset | Group) -> Variable:
    kind = np.bytes_(node.attrs.get("MATLAB_class", b"unknown")).decode()
    if "MATLAB_sparse" in node.attrs:
        shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
        return Variable(shape, "sparse", 8 * sum(shape) + 16 * len(node.get("ir", ())))
    if "MATLAB_object_decode" in node.attrs:
        return declared((), f"{kind} object")
    if node.attrs.get("MATLAB_empty"):
        return declared((0, 0), kind)
    # HDF5 lists the axes in the opposite order.
    return declared((1, 1) if _is_group(node) else node.shape[::-1], kind)


def _from_hdf5(node: Dataset | Group) -> Value:
    shape, kind, size = _declared(node)
    check_fits(size, node.name)
    if kind == "sparse":
        # A matrix of zeros has neither data nor row indices.
        data, rows, starts = (np.asarray(node.get(part, ())) for part in ("data", "ir", "jc"))
        parts = data, rows.astype(np.int64), starts.astype(np.int64)
        return checked_sparse(scipy.sparse.csc_array(parts, (shape[0], shape[1])))
    if "MATLAB_object_decode" in node.attrs or kind == "function_handle":
        return None
    if _is_group(node):
        return {name: _from_hdf5(node[name]) for name in node}
    if not size:
        return {"char": "", "cell": [], "struct": {}}.get(kind, np.empty(shape))
    array = node[()]
    if array.dtype.kind == "O":
        return [_from_hdf5(node.file[reference]) for reference in array.flat]
    if kind == "char":
        return _text([row.astype("<u2").tobytes().decode("utf-16-le") for row in array.T])
    return _as_class(array["real"] + 1j * array["imag"] if array.dtype.names else array, kind).T
