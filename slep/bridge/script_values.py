"""Values in a MATLAB script: written out if they are short, and else loaded from a .mat file."""

from typing import Any

import numpy as np

from slep._core.sparse import is_sparse
from slep.bridge.folders import quoted
from slep.files import read_variables
from slep.files.formats import format_of
from slep.files.variables import is_matrix

_MOST_WRITTEN = 100


class Workspace:
    """The variables of the job's own file are in `data`, and those that are `saved` in `made`."""

    def __init__(self, source: object) -> None:
        is_mat = isinstance(source, str) and format_of(source) == "mat"
        self._source, self._uses_source = str(source), False
        self._own = read_variables(self._source) if is_mat else {}
        if isinstance(opts := self._own.get("opts"), dict):
            self._own |= {f"opts.{name}": value for name, value in opts.items()}
        self.saved: dict[str, object] = {}

    def loading(self) -> list[str]:
        return [f"data = load({literal(self._source)});"] if self._uses_source else []

    def written(self, name: str, value: Any) -> str:
        """An expression for the value. `name` is its name if it has to be saved."""
        if isinstance(value, str):
            return literal(value)
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, list) and all(map(is_matrix, value)):
            parts = (self.written(f"{name}{i}", part) for i, part in enumerate(value, 1))
            return "{" + ", ".join(parts) + "}"
        value = value if is_sparse(value) else np.asarray(value)
        is_data = name.rstrip("0123456789") in ("A", "B", "S", "y", "Y", "b")
        is_short = value.dtype.kind in "fiub" and value.ndim < 3 and value.size <= _MOST_WRITTEN
        if not is_data and not is_sparse(value) and (is_short or _is_range(value)):
            return _numbers(value.astype(float))
        if found := self._find(value):
            self._uses_source = True
            return found
        self.saved[name] = value
        return f"made.{name}"

    def _find(self, value: Any) -> str | None:
        for name, own in self._own.items():
            if not is_matrix(own) or own.dtype.kind not in "fiub":
                continue
            if is_sparse(own) or is_sparse(value):
                is_alike = is_sparse(own) and is_sparse(value) and own.shape == value.shape
                if is_alike and not (own != value).nnz:
                    return f"data.{name}"
            elif value.ndim > 1:
                if np.array_equal(own, value, equal_nan=True):
                    return f"data.{name}"
            elif own.size == len(value) == max(own.shape) and value.dtype.kind in "fiub":
                if np.array_equal(own.ravel(), value, equal_nan=True):
                    return f"data.{name}(:)"
                if np.array_equal(2.0 * (own == own.max()).ravel() - 1, value):
                    return f"2 * (data.{name}(:) == max(data.{name})) - 1"
        return None


def literal(text: str) -> str:
    """A literal cannot hold a line break."""
    parts = [quoted(line).replace("\r", "', char(13), '") for line in text.split("\n")]
    return parts[0] if text.isprintable() else f"[{', char(10), '.join(parts)}]"


def _is_range(value: Any) -> bool:
    is_whole = (
        value.ndim == 1 and len(value) > 3 and value.dtype.kind in "fiu" and value[0] % 1 == 0
    )
    return bool(is_whole and (np.diff(value) == 1).all())


def _numbers(value: Any) -> str:
    """The numbers as text, with enough digits to be read back exactly."""
    if _is_range(value):
        return f"({value[0]:.0f}:{value[-1]:.0f})"
    rows = np.atleast_2d(value).tolist()
    text = "; ".join(", ".join(repr(entry).removesuffix(".0") for entry in row) for row in rows)
    return text if value.size == 1 else f"[{text}]"
