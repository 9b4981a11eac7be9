"""Compare a Python value with MATLAB's, and say how they differ."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from slep._core.drafts import FilePath
from slep._core.limits import check_fits
from slep._core.sparse import is_sparse
from slep._core.types import Array
from slep._ext.core.arguments import nonnegative
from slep.files.formats import read_variables
from slep.files.matlab import UNREADABLE
from slep.files.variables import Value
from slep.toolbox.engine.signatures import NamedFields

USUAL_TOL = 1e-6
# A tolerance is a share of the largest entry, or of this if that is more, since a 0 may be rounded.
LEAST_SCALE = 1e-3
FINE_SCALE = 1e-6  # in its place, for coefficients: on raw data they are often below it


class Fault(NamedTuple):
    name: str
    text: str

    def __str__(self) -> str:
        return f"{self.name} {self.text}"


def dense(value: Value) -> Array:
    """Real or complex doubles."""
    if is_sparse(value):
        check_fits(8 * math.prod(value.shape), f"a sparse matrix of {size_of(value.shape)}")
        value = value.toarray()
    array = np.asarray(value)
    return array.astype(complex if array.dtype.kind == "c" else float, copy=False)


def scale_of(expected: Array, least: float = LEAST_SCALE) -> float:
    return float(np.abs(expected[np.isfinite(expected)]).max(initial=least))


def distances(got: Array, expected: Array) -> Array:
    """Entry by entry. NaN and Inf are at no distance from their like, and else infinitely far."""
    with np.errstate(invalid="ignore", over="ignore"):
        apart = np.nan_to_num(np.abs(got - expected), nan=np.inf, posinf=np.inf)
    return np.where((got == expected) | (np.isnan(got) & np.isnan(expected)), 0, apart)


def size_of(shape: tuple[int, ...]) -> str:
    sides = [side for side in shape if side != 1] or [1]
    if len(sides) > 1:
        return " x ".join(map(str, sides))
    return "1 entry" if sides == [1] else f"{sides[0]} entries"


def faults(
    got: Value,
    expected: Value,
    tol: float,
    name: str,
    least: float = LEAST_SCALE,
    skipped: Collection[str] = (),
) -> Iterator[Fault]:
    """The differences. In a struct, only fields of `expected` that are not `skipped` count."""
    if isinstance(expected, dict):
        fields = got._asdict() if isinstance(got, NamedFields) else got
        for key in (key for key in expected if key not in skipped):
            if hasattr(fields, "keys") and key in fields:
                yield from faults(fields[key], expected[key], tol, f"{name}.{key}", least, skipped)
            else:
                yield Fault(name, f"has no field {key}")
    elif isinstance(expected, list):
        got = list(np.atleast_1d(got)) if isinstance(got, np.ndarray) else got
        if not (isinstance(got, (list, tuple)) and len(got) == len(expected)):
            yield Fault(name, f"is not a list of {len(expected)}, as MATLAB's cell array is")
        else:
            for i, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
                yield from faults(ours, theirs, tol, f"{name}[{i}]", least, skipped)
    elif expected is None:
        yield Fault(name, UNREADABLE)
    elif isinstance(expected, str):
        if not (isinstance(got, str) and got == expected):
            yield Fault(name, f"is {got!r:.60}, and MATLAB's is {expected!r:.60}")
    elif text := _numeric_fault(got, expected, tol, least):
        yield Fault(name, text)


def _numeric_fault(value: Value, expected: Value, tol: float, least: float) -> str | None:
    if isinstance(value, NamedFields):
        return f"is a tuple of {', '.join(value._fields)}; pick one, such as .{value._fields[0]}"
    try:
        got = np.squeeze(dense(value))
    except (TypeError, ValueError):
        return f"is {value!r:.60}, and MATLAB's is numbers"
    # A sparse matrix of another shape may be too large to be made dense.
    shape = tuple(side for side in np.shape(expected) if side != 1)
    if not got.size and 0 in shape:
        return None
    if got.shape != shape:
        hint = "; it may be transposed" if got.shape == shape[::-1] else ""
        return f"has {size_of(got.shape)}, and MATLAB's has {size_of(shape)}{hint}"
    expected = np.squeeze(dense(expected))
    apart, allowed = distances(got, expected), tol * scale_of(expected, least)
    if apart.max() <= allowed:
        return None
    worst = tuple(map(int, np.unravel_index(apart.argmax(), apart.shape)))
    place = f"at {list(worst)} " if worst else ""
    values = f"{place}it is {got[worst]:.9g}, and MATLAB's is {expected[worst]:.9g}"
    if np.isinf(apart.max()) or not (size := scale_of(expected, 0)):
        return f"differs: {values}"
    share = float(apart.max()) / size
    return f"is off by {share:.2g} of its size ({allowed / size:.2g} allowed): {values}"


def assert_matches(result: object, path: FilePath, name: str, tol: float = USUAL_TOL) -> None:
    """Assert that a Python result equals a variable in a .mat file.

    Axes of length 1 are ignored, and so is the difference between sparse and dense. A struct
    matches a dict, a slep result or a named tuple that has its fields. A cell array matches a list.

    Args:
        result: A number, an array, text, or a container of those.
        path: A .mat file of any version.
        name: The name of the variable, or of a field such as "res.x".
        tol: The largest difference allowed in an array, as a fraction of MATLAB's largest entry, or
            of 1e-6 if that is more (default 1e-6).
    """
    __tracebackhide__ = True
    variable, *keys = name.split(".")
    expected = read_variables(path, [variable])[variable]
    for key in keys:
        if not (isinstance(expected, dict) and key in expected):
            raise ValueError(f"{path} has no {name}: there is no struct with the field {key!r}")
        expected = expected[key]
    if found := list(faults(result, expected, nonnegative(tol, "tol"), name, FINE_SCALE)):
        raise AssertionError(
            "\n  ".join([f"the result differs from {path}", *map(str, found[:10])])
        )
