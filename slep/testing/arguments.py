"""Compare the arguments of a call from Python with the recorded ones."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.sparse import is_sparse
from slep._core.types import Array
from slep._core.warnings import holding
from slep.files.variables import Value, is_matrix
from slep.testing.calls import OPTIONS, Call
from slep.testing.cases import FileText
from slep.testing.comparison import dense, distances, faults, size_of
from slep.toolbox.engine.options import COMMON_FIELDS, fields_of, sll_opts

_INDICES = frozenset({"ind", "ind_t", "ind1", "ind2", "G", "w", "rootNum"})
_ZERO = 1e-12  # what is left of a 0 in an array, such as the means of centred columns
_UNREADABLE = object()  # as an option, it is rejected wherever it is read


def differences(call: Call, given: dict[str, Value], tol: float) -> Iterator[str]:
    """`given` has the arguments by SLEP's names, and any keyword options within the options."""
    for name, ours in given.items():
        theirs = call.inputs.get(name)
        if name in OPTIONS:
            yield from _option_differences(call, given, name, tol)
        elif name in call.function.unread:
            continue
        elif name in ("y", "Y") and call.function.traits.logistic:
            yield from _differences(_as_signs(ours), _as_signs(theirs), name, tol)
        else:
            yield from _differences(ours, theirs, name, tol)


def _as_signs(labels: Value) -> Value:
    with suppress(TypeError, ValueError):
        if np.isin(dense(labels), (0, 1)).all():
            return 2 * dense(labels) - 1
    return labels


def _option_differences(call: Call, given: dict[str, Value], key: str, tol: float) -> Iterator[str]:
    """How the options differ, in those fields that have an effect when slep reads them."""
    ours, theirs = _cleaned(given[key]), _cleaned(call.opts)

    def outputs(**changes: Value) -> Value:
        try:
            with holding([]):
                return call.named(call.function.run(*(given | {key: ours | changes}).values()))
        except (ValueError, TypeError, OSError):
            return None

    found: dict[str, list[str]] = {}
    trials: dict[str, Value] = {}
    for name in ours | theirs:
        label = f"{key}.{name}"
        if lines := list(_differences(ours.get(name), theirs.get(name), label, tol)):
            found[name] = lines
            # Two values may differ only in a field that is not read. One may also be the default.
            trials[name] = _UNREADABLE if name in ours and name in theirs else theirs.get(name)
    if not found:
        return
    usual = outputs()

    def has_effect(*names: str) -> bool:
        other = outputs(**{name: trials[name] for name in names})
        return usual is None or other is None or any(faults(other, _plain(usual), 0, ""))

    if has_effect(*found):
        for name in [name for name in found if has_effect(name)] or found:
            yield from found[name]


def _plain(outputs: Value) -> Value:
    return {k: _plain(v) for k, v in dict(outputs).items()} if hasattr(outputs, "keys") else outputs


def _cleaned(opts: Value) -> dict[str, Value]:
    fields = fields_of(opts)
    with suppress(ValueError):
        fields |= vars(sll_opts({k: fields[k] for k in (*COMMON_FIELDS, "x0") if k in fields}))
        if fields["tFlag"] == 5:  # tol is read, but stops nothing
            del fields["tol"]
    return fields


def _is_absent(value: Value) -> bool:
    return value is None or (isinstance(value, np.ndarray) and not value.size)


def _shown(value: Value) -> str:
    if _is_absent(value):
        return "absent"
    with suppress(TypeError, ValueError):
        shape = np.shape(value)
        return f"{dense(value).item():.9g}" if np.prod(shape) == 1 else size_of(shape)
    return f"{value!r:.60}"


def _differences(ours: Value, theirs: Value, name: str, tol: float) -> Iterator[str]:
    unlike = f"{name} is {{}}, and MATLAB's is {{}}".format
    if isinstance(theirs, list):
        is_cell = isinstance(ours, np.ndarray) and ours.dtype == object
        cells = list(ours.flat) if is_cell else ours
        if not (isinstance(cells, (list, tuple)) and len(cells) == len(theirs)):
            yield f"{name} is not a list of {len(theirs)}, as MATLAB's cell array is"
            return
        for i, (one, other) in enumerate(zip(cells, theirs, strict=True)):
            yield from _differences(one, other, f"{name}[{i}]", tol)
    elif isinstance(theirs, FileText):
        is_file = isinstance(ours, (str, os.PathLike)) and os.path.isfile(ours)
        if not (is_file and Path(ours).read_bytes().split() == theirs.encode().split()):
            yield f"{name} is {ours!r:.60}, which does not hold the text of MATLAB's file"
    elif isinstance(theirs, str):
        if "".join(map(str, np.ravel(ours))) != theirs:
            yield unlike(_shown(ours), _shown(theirs))
    elif _is_absent(ours) and _is_absent(theirs):
        return
    elif ours is None or not (is_matrix(theirs) or np.isscalar(theirs) or _is_operator(theirs)):
        yield unlike(_shown(ours), _shown(theirs))
    else:
        try:
            text = _matrix_difference(ours, theirs, tol, name.rpartition(".")[2] in _INDICES)
        except (TypeError, ValueError):
            yield unlike(_shown(ours), _shown(theirs))
        else:
            yield from [f"{name} {text}"] if text else []


def _is_operator(value: Value) -> bool:
    return hasattr(value, "matvec")


def _matrix_difference(ours: Value, theirs: Value, tol: float, holds_indices: bool) -> str | None:
    shapes = [tuple(side for side in np.shape(value) if side != 1) for value in (ours, theirs)]
    if shapes[0] != shapes[1]:
        hint = "; it looks transposed" if shapes[0] == shapes[1][::-1] else ""
        if holds_indices and np.prod(shapes[0]) == np.prod(shapes[1]) - 1:
            hint = "; np.arange leaves out its end, and MATLAB's a:b does not"
        return f"has {size_of(shapes[0])}, and MATLAB's has {size_of(shapes[1])}{hint}"
    if _is_operator(ours) or _is_operator(theirs):
        x = np.random.default_rng(0).standard_normal(np.shape(theirs)[1])
        ours, theirs = (m.matvec(x) if _is_operator(m) else m @ x for m in (ours, theirs))
        return "gives other products than MATLAB's" if _is_apart(ours, theirs, tol).any() else None
    if is_sparse(ours) and is_sparse(theirs):
        return _sparse_difference(ours, theirs, tol)
    expected = dense(theirs)
    got = dense(ours).reshape(expected.shape)
    if np.array_equal(got, expected) or not (apart := _is_apart(got, expected, tol)).any():
        return None
    hint = _hint(got, expected, apart, tol, holds_indices)
    got, expected, apart = got.squeeze(), expected.squeeze(), apart.squeeze()
    first = tuple(map(int, np.unravel_index(apart.argmax(), apart.shape)))
    return _located(first, int(apart.sum()), got[first], expected[first]) + hint


def _located(first: tuple[int, ...], count: int, ours: float, theirs: float) -> str:
    values = f"is {ours:.9g}, and MATLAB's is {theirs:.9g}"
    if not first:
        return values
    return f"differs in {size_of((count,))}: at {list(first)} it {values}"


def _is_apart(got: Array, expected: Array, tol: float) -> NDArray[np.bool_]:
    """Each column is judged on its own scale, and whole numbers exactly."""
    apart = distances(got, expected)
    sizes = np.abs(np.nan_to_num(expected, posinf=0, neginf=0))
    allowed = tol * sizes.max(axis=0) + _ZERO if expected.size > 1 else tol * sizes
    is_whole = (got == np.round(got.real)) & (expected == np.round(expected.real))
    return apart > np.where(is_whole, 0, allowed)


def _sparse_difference(ours: Value, theirs: Value, tol: float) -> str | None:
    got, expected = (
        scipy.sparse.csr_array(m.reshape(theirs.shape), dtype=float) for m in (ours, theirs)
    )
    change = (got - expected).tocoo()
    allowed = tol * abs(expected).max(axis=0).toarray().ravel() + _ZERO
    apart = np.flatnonzero(~(np.abs(change.data) <= allowed[change.col]))
    if not apart.size:
        return None
    first = int(change.row[apart[0]]), int(change.col[apart[0]])
    return _located(first, apart.size, got[first], expected[first])


def _hint(
    got: Array, expected: Array, apart: NDArray[np.bool_], tol: float, holds_indices: bool
) -> str:
    if got.ndim == 2 and min(got.shape) > 1:
        if got.T.shape == got.shape and not _is_apart(got.T, expected, tol).any():
            return "; it looks transposed"
        for other in (got.ravel().reshape(got.shape, order="F"), got.ravel("F").reshape(got.shape)):
            if not _is_apart(other, expected, tol).any():
                return '; it looks reshaped row by row, where MATLAB uses order="F"'
    if holds_indices and (got[apart] == expected[apart] - 1).all():
        return "; it seems to count from 0, but the toolbox takes SLEP's numbers"
    if holds_indices and (got[apart] == expected[apart] + 1).all():
        return "; it is 1 too high, but the toolbox takes SLEP's numbers"
    return ""
