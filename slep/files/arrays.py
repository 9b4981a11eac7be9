"""NumPy's .npy and .npz files. One array alone, dense or from sparse.save_npz, is named A."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np
import scipy
from numpy.lib import format as npy

from slep.files.guards import reading
from slep.files.variables import Value, Variable, checked_sparse, declared

_KIND = "a NumPy file"


def list_numpy(path: Path) -> dict[str, Variable]:
    with reading(path, _KIND), path.open("rb") as file:
        if path.suffix.lower() == ".npy":
            return {"A": _declared(file)}
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
            found = {name.removesuffix(".npy"): _declared(archive.open(name)) for name in names}
            if not _is_sparse(found):
                return found
            matrix = declared(npy.read_array(archive.open("shape.npy")), "sparse")
    return {"A": matrix._replace(size=matrix.size + sum(part.size for part in found.values()))}


def _declared(file: IO[bytes]) -> Variable:
    is_first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    variable = declared(shape, "text" if dtype.kind in "SU" else dtype.name)
    return variable._replace(size=variable.size // 8 * max(dtype.itemsize, 8))


def _is_sparse(names: Iterable[str]) -> bool:
    return {"format", "shape", "data"} <= set(names)


def read_numpy(path: Path, names: list[str]) -> dict[str, Value]:
    """Pickles are refused, since loading one runs its code."""
    with reading(path, _KIND):
        if path.suffix.lower() == ".npy":
            return {name: np.load(path, allow_pickle=False) for name in names}
        with np.load(path, allow_pickle=False) as archive:
            if _is_sparse(archive):
                return {name: checked_sparse(scipy.sparse.load_npz(path)) for name in names}
            return {name: archive[name] for name in names}
