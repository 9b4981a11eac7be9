"""MATLAB's .mat files: through SciPy up to v7, and through h5py for v7.3.

Either way an array keeps MATLAB's shape, a struct is a dict, a cell array is a list, and text is a
string or, if it has several rows, a list of them. Objects such as tables are None.
"""

from pathlib import Path
from typing import Any

import numpy as np
import scipy

from slep._extras import require
from slep.files.guards import check_fits, reading
from slep.files.variables import Variable, checked_sparse, declared

# SciPy warns from 1.18 on unless it is told which sparse type to give, and cannot be before 1.15.
_SPARSE_ARRAYS: dict[str, Any] = (
    {"spmatrix": False} if np.lib.NumpyVersion(scipy.__version__) >= "1.15.0" else {}
)
_KIND = "a .mat file (as MATLAB and Octave write with save -v7)"


def list_mat(path: Path) -> dict[str, Variable]:
    with reading(path, _KIND):
        if scipy.io.matlab.matfile_version(str(path))[0] == 2:
            with require("h5py", "files").File(path) as nodes:
                return {name: _declared(nodes[name]) for name in nodes if name[0] != "#"}
        found = scipy.io.whosmat(str(path), chars_as_strings=False)
    # A logical array may be sparse too, and if it is not, the format holds it to 4 GB.
    return {
        name: Variable(shape, kind, 0) if kind == "logical" else declared(shape, kind)
        for name, shape, kind in found
        if name[0] != "_"
    }


def read_mat(path: Path, names: list[str]) -> dict[str, Any]:
    with reading(path, _KIND):
        if scipy.io.matlab.matfile_version(str(path))[0] == 2:
            with require("h5py", "files").File(path) as nodes:
                return {name: _from_hdf5(nodes[name]) for name in names}
        variables = scipy.io.loadmat(str(path), variable_names=names, **_SPARSE_ARRAYS)
        return {name: _from_scipy(variables[name]) for name in names}


def _from_scipy(value: Any) -> Any:
    if hasattr(value, "nnz"):
        return checked_sparse(scipy.sparse.csc_array(value))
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


def _declared(node: Any) -> Variable:
    kind = np.bytes_(node.attrs.get("MATLAB_class", b"unknown")).decode()
    if "MATLAB_sparse" in node.attrs:
        shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
        return Variable(shape, "sparse", 8 * sum(shape) + 16 * len(node.get("ir", ())))
    if node.attrs.get("MATLAB_empty"):
        return declared((0, 0), kind)
    # HDF5 lists the axes in the opposite order.
    return declared(node.shape[::-1] if hasattr(node, "shape") else (1, 1), kind)


def _from_hdf5(node: Any) -> Any:
    shape, kind, size = _declared(node)
    check_fits(size, node.name)
    if kind == "sparse":
        # A matrix of zeros has neither data nor row indices.
        data, rows, starts = (np.asarray(node.get(part, ())) for part in ("data", "ir", "jc"))
        parts = data, rows.astype(np.int64), starts.astype(np.int64)
        return checked_sparse(scipy.sparse.csc_array(parts, (shape[0], shape[1])))
    if "MATLAB_object_decode" in node.attrs or kind == "function_handle":
        return None
    if not hasattr(node, "shape"):
        return {name: _from_hdf5(node[name]) for name in node}
    if not size:
        return {"char": "", "cell": [], "struct": {}}.get(kind, np.empty(shape))
    array = node[()]
    if array.dtype.kind == "O":
        return [_from_hdf5(node.file[reference]) for reference in array.flat]
    if kind == "char":
        return _text([row.astype("<u2").tobytes().decode("utf-16-le") for row in array.T])
    return (array["real"] + 1j * array["imag"] if array.dtype.names else array).T
