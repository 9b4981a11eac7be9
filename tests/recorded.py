"""The cases of reference_data/, whose README gives the format."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

FOLDER = Path(__file__).parent.parent / "reference_data"


def plain(value):
    """Structs as dicts, cells as lists and text as str."""
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.names:
        return {name: plain(value[name].flat[0]) for name in value.dtype.names}
    if value.dtype.kind == "O":
        is_empty_struct = value.size == 1 and value.flat[0] is None
        return {} if is_empty_struct else [plain(entry) for entry in value.flat]
    return "".join(value) if value.dtype.kind == "U" else value


@dataclass(frozen=True)
class Case:
    file: str
    name: str
    fn: str
    args: list
    kind: str
    out: list
    tol: np.ndarray
    note: str

    def __str__(self):
        return f"{self.file}:{self.name}"

    def arguments(self, folder):
        """The arguments, with shared data looked up and files written into the folder."""

        def resolved(value):
            if isinstance(value, dict):
                return {name: resolved(field) for name, field in value.items()}
            if isinstance(value, list):
                return [resolved(entry) for entry in value]
            if isinstance(value, str) and value.startswith("@"):
                return resolved(data_of(self.file)[value[1:]])
            if isinstance(value, str) and value.startswith("file:"):
                path = folder / "input.txt"
                path.write_bytes(value.removeprefix("file:").encode())
                return str(path)
            return value.copy(order="K") if isinstance(value, np.ndarray) else value

        return resolved(self.args)

    def check(self, result):
        outputs = result if isinstance(result, tuple) else (result,)
        if self.out and isinstance(self.out[0], dict):
            outputs = (result,)
        assert len(outputs) >= len(self.out)
        for got, expected, tol in zip(outputs, self.out, self.tol.ravel(), strict=False):
            if not np.isnan(tol):
                assert_agrees(got, expected, tol)


def assert_agrees(got, expected, tol):
    if isinstance(expected, dict):
        for name, field in expected.items():
            assert_agrees(got[name], field, tol)
        return
    if scipy.sparse.issparse(expected):  # Octave made some ValueL sparse along with A
        expected = expected.toarray()
    got, expected = np.squeeze(got), np.squeeze(expected)
    assert got.shape == expected.shape or got.size == expected.size == 0
    assert np.isfinite(got).all()
    if expected.size:
        assert np.abs(got - expected).max() <= tol * max(np.abs(expected).max(), 1e-3)


@cache
def _contents(file):
    return scipy.io.loadmat(FOLDER / f"{file}.mat", mat_dtype=True)


@cache
def data_of(file):
    return plain(_contents(file)["data"])


def cases_of(file):
    return [Case(file, **{"note": "", **fields}) for fields in plain(_contents(file)["cases"])]


def all_cases():
    return [case for path in sorted(FOLDER.glob("*.mat")) for case in cases_of(path.stem)]
