"""Read recorded calls, in the format that reference_data/README.md gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np

from slep._core.drafts import FilePath
from slep._core.types import Array
from slep.files.formats import list_variables, read_variables
from slep.files.messages import listed
from slep.files.variables import Value, is_matrix
from slep.toolbox.partial_dct import partialDCT

_KINDS = ("match", "corrected", "error")


class FileText(str):
    """An argument that stands for the path of a file with this text."""


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    """One recorded call of a SLEP function, as `read_cases` returns it.

    Attributes:
        file: The name of the recording, without its folder and ending.
        name: The name of the call within the recording.
        fn: The name of the function.
        args: Its arguments. Cases share their arrays, so use `arguments` to get a copy.
        kind: "match" if out is SLEP's own answer, "corrected" if it is the answer after an error in
            SLEP was fixed, or "error" if slep must reject the call.
        out: The outputs, in MATLAB's shapes.
        tol: One tolerance per output, or empty for the usual ones.
        note: The recording's remark on the case, if any.
        source: The file that answered the call, if the recording says.
        inner: For a path, its calls of a solver, in the order in which they were made.
    """

    file: str
    name: str
    fn: str
    args: list[Value]
    kind: str = "match"
    out: list[Value] = field(default_factory=list)
    tol: Array = field(default_factory=lambda: np.empty(0))
    note: str = ""
    source: str = ""
    inner: tuple["Case", ...] = ()

    def __repr__(self) -> str:
        return f"{self.file}:{self.name}"

    def arguments(self, folder: FilePath) -> list[Value]:
        """Return a copy of the arguments. Any files that the call reads are written to `folder`."""
        numbers = count(1)

        def ready(value: Value) -> Value:
            if isinstance(value, dict):
                return {name: ready(entry) for name, entry in value.items()}
            if isinstance(value, list):
                return list(map(ready, value))
            if isinstance(value, FileText):
                path = Path(folder, f"input{next(numbers)}.txt")
                path.write_bytes(value.encode())
                return str(path)
            if isinstance(value, np.ndarray):
                return value.copy(order="K")
            return value.copy() if is_matrix(value) else value

        return ready(self.args)


def recordings(*paths: FilePath) -> Iterator[Path]:
    """The files, and in place of a folder its .mat files."""
    if not paths:
        raise ValueError("no recording is named; give a .mat file that slep_record wrote")
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
        elif found := sorted(path.glob("*.mat")):
            yield from found
        else:
            raise ValueError(f"{path} holds no .mat file")


def read_cases(*paths: FilePath) -> list[Case]:
    """Read the calls that slep_record stored.

    Give one or more .mat files, or folders of them.

    Returns:
        A list with one `Case` per call, in order. It can be given to `pytest.mark.parametrize`.

    Raises:
        ValueError, OSError: If a file is damaged, is not a recording, or holds no call.
    """
    return [case for path in recordings(*paths) for case in _cases_in(path)]


def _cases_in(path: Path) -> list[Case]:
    names = list_variables(path)
    if "cases" not in names:
        raise ValueError(
            f"{path} is not a recording: it has no variable cases, only {listed(names) or 'none'}. "
            "Make one with slep_record"
        )
    found = read_variables(path, [name for name in ("cases", "data") if name in names])
    try:
        reader = _Reader(path.stem, found.get("data"))
        cases = list(map(reader.case, _cells(found["cases"], "cases")))
    except ValueError as error:
        raise ValueError(f"{path} is a damaged recording: {error}") from None
    if not cases:
        raise ValueError(f"{path} holds no calls, so there is nothing to verify")
    return cases


def _cells(value: Value, name: str) -> list[Value]:
    if isinstance(value, list):
        return value
    if isinstance(value, np.ndarray) and not value.size:
        return []
    raise ValueError(f"{name} is not a cell array")


class _Reader:
    def __init__(self, file: str, data: Value) -> None:
        self.file, self.unread = file, dict(data) if isinstance(data, dict) else {}
        self.shared: dict[str, Value] = {}

    def case(self, fields: Value) -> Case:
        if not isinstance(fields, dict):
            raise ValueError("an entry of cases is not a struct")
        if absent := [key for key in ("name", "fn", "args", "kind", "out") if key not in fields]:
            raise ValueError(f"a case has no field {absent[0]}")
        name, fn, kind = fields["name"], fields["fn"], fields["kind"]
        if not all(isinstance(text, str) for text in (name, fn, kind)) or kind not in _KINDS:
            raise ValueError(f"a case needs text as name and fn, and as kind {listed(_KINDS)}")
        args = [self.resolved(entry) for entry in _cells(fields["args"], f"args of {name}")]
        out, tol = _cells(fields["out"], f"out of {name}"), fields.get("tol", np.empty(0))
        if kind != "error" and not out:
            raise ValueError(f"{name} has no outputs")
        is_real = isinstance(tol, np.ndarray) and tol.dtype.kind in "fiu"
        if not is_real or (out and 0 < tol.size < len(out)) or (tol < 0).any():
            raise ValueError(f"tol of {name} needs one number of at least 0 per output, or none")
        note, source = (fields.get(key) for key in ("note", "source"))
        note, source = (text if isinstance(text, str) else "" for text in (note, source))
        inner = tuple(map(self.case, _cells(fields.get("inner", []), f"inner of {name}")))
        return Case(self.file, name, fn, args, kind, out, tol.ravel(), note, source, inner)

    def resolved(self, value: Value) -> Value:
        if isinstance(value, dict) and list(value) == ["partialDCT"]:
            return _operator(self.resolved(value["partialDCT"]))
        if isinstance(value, dict):
            return {name: self.resolved(entry) for name, entry in value.items()}
        if isinstance(value, list):
            is_empty_struct = len(value) == 1 and value[0] is None  # so SciPy reads it
            return {} if is_empty_struct else list(map(self.resolved, value))
        if not isinstance(value, str):
            return value
        if value.startswith("@"):
            return self.looked_up(value[1:])
        return FileText(value[5:]) if value.startswith("file:") else value.removeprefix("text:")

    def looked_up(self, name: str) -> Value:
        if name not in self.shared:
            if name not in self.unread:  # which also ends a circle of references
                raise ValueError(f"a case refers to data.{name}, which holds no value")
            self.shared[name] = self.resolved(self.unread.pop(name))
        return self.shared[name]


def _operator(fields: Value) -> Value:
    if not (isinstance(fields, dict) and fields.keys() >= {"n", "m", "J", "adjoint"}):
        raise ValueError("a partialDCT needs the fields n, m, J and adjoint")
    operator = partialDCT(fields["n"], fields["m"], fields["J"])
    return operator.T if np.any(fields["adjoint"]) else operator
