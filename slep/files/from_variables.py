"""Take a data set from the variables of a .mat, NumPy or LIBSVM file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import scipy

from slep._core import cells
from slep._core.drafts import FilePath
from slep._core.extras import require
from slep._core.sparse import densified, is_sparse
from slep._core.types import Array, LabelArray, MatrixLike
from slep._core.warnings import warn_caller
from slep.files import formats
from slep.files.columns import IF_MISSING, framed
from slep.files.data import Column, Data, FeatureNames, Response, side_by_side
from slep.files.matlab import UNREADABLE
from slep.files.messages import listed, refusal
from slep.files.variables import Value, is_matrix

if TYPE_CHECKING:
    from pandas import Categorical

_NAME_VARIABLES = ("feature_names", "featureNames", "names")


def data_in(
    path: FilePath,
    response: list[Column] | None,
    features: list[Column],
    extra: list[str],
    missing: bool,
    transpose: bool,
    checked: bool = True,
) -> Data:
    """With `missing`, an entry may be NaN. Unless it is `checked`, the matrix may hold anything."""
    loaded = formats.libsvm_variables(path) if formats.format_of(path) == "libsvm" else None
    present = list(loaded or formats.list_variables(path))
    matrix = _variable(path, present, features or ["A", "X"], "features")
    by_number = bool(response) and all(str(name).isdecimal() for name in response or ())
    if response is None:
        targets = [_variable(path, present, ["y"], "response")]
    else:
        targets = [
            _variable(path, present, [name], "response") for name in response if not by_number
        ]
    others = {name: _variable(path, present, [name], None) for name in extra}
    named = [name for name in _NAME_VARIABLES if name in present]
    values = loaded or formats.read_variables(path, {matrix, *targets, *others.values(), *named})
    A = _numeric(values[matrix], f"{matrix} in {path}")
    if checked:
        _check_entries(A, f"{matrix} in {path}", missing)
    A = [_as_matrix(block) for block in A] if isinstance(A, list) else _as_matrix(A)
    if transpose:
        if loaded or isinstance(A, list) or A.ndim != 2:
            raise refusal(f"the features of {path} cannot be transposed", "leave out $transpose")
        A = A.T
    if unread := [name for name in others.values() if values[name] is None]:
        raise ValueError(f"{unread[0]} in {path} {UNREADABLE}")
    names = _feature_names({f"{name} in {path}": values[name] for name in named}, A)
    data = Data(A, None, names, targets, extra={key: values[others[key]] for key in others})
    if by_number:
        split_off(data, [int(number) for number in response or ()], str(path), missing)
    elif targets:
        data.y = _responses(path, values, targets, missing)
    return data


def has_all(path: FilePath, names: Sequence[Column]) -> bool:
    """Whether the file has variables of these names, in any letter case."""
    kind = formats.format_of(path)
    present = formats.list_variables(path) if kind in ("mat", "numpy") else ()
    known = set(map(cells.folded, ("A", "y") if kind == "libsvm" else present))
    return all(cells.folded(name) in known for name in names)


def response_in(path: FilePath, wanted: list[Column], missing: bool) -> tuple[Response, list[str]]:
    present = list(formats.list_variables(path))
    default = present if len(present) == 1 else ["y"]
    names = [_variable(path, present, [name], "response") for name in wanted or default]
    return _responses(path, formats.read_variables(path, names), names, missing), names


def _responses(
    path: FilePath, values: dict[str, Value], names: list[str], missing: bool
) -> Response:
    parts = [as_response(values[name], f"{name} in {path}", missing) for name in names]
    return parts[0] if len(parts) == 1 else side_by_side(list(map(np.asarray, parts)))


def _variable(
    path: FilePath, present: list[str], names: Sequence[Column], parameter: str | None
) -> str:
    """The first of the names that is there, as it is written or else in another letter case."""
    for spelt in (str, cells.folded):
        for name in names:
            if found := [other for other in present if spelt(other) == spelt(name)]:
                return found[0]
    fault = f"{path} has no variable {' or '.join(map(str, names))}"
    remedy = f"set ${parameter} to one of them" if parameter else "name one of them"
    if parameter == "response":
        remedy += ", or to the number of a column of the matrix"
    raise refusal(f"{fault}; it has {listed(present) or 'none'}", remedy)


def _numeric(value: Value, what: str) -> MatrixLike:
    """A real array, a sparse matrix or a list of them."""
    if isinstance(value, list) and value and not isinstance(value[0], str):
        return [_numeric(block, f"cell {i} of {what}") for i, block in enumerate(value, 1)]
    if value is None:
        raise ValueError(f"{what} {UNREADABLE}")
    if not is_matrix(value) or value.dtype.kind not in "fiub" or 0 in value.shape:
        raise ValueError(f"{what} is not an array of real numbers")
    return value


def _check_entries(value: MatrixLike, what: str, missing: bool | None) -> None:
    """All must be finite, or with `missing` NaN. It is None where no setting would allow that."""
    if isinstance(value, list):
        for i, block in enumerate(value, 1):
            _check_entries(block, f"cell {i} of {what}", missing)
        return
    sparse = is_sparse(value)
    is_good = (lambda entries: ~np.isinf(entries)) if missing else np.isfinite
    if not is_good(value.data if sparse else value).all():
        entries = scipy.sparse.coo_array(value if sparse else value.reshape(len(value), -1))
        k = is_good(entries.data).argmin()
        is_gap = missing is not None and np.isnan(entries.data[k])
        raise refusal(
            f"{what} holds {entries.data[k]} in row {entries.row[k] + 1}, column "
            f"{entries.col[k] + 1}",
            IF_MISSING if is_gap else "every entry must be a finite number",
        )


def coded(values: Array) -> Categorical:
    """Numbers as the codes of categories, with text for the levels."""
    codes = require("pandas", "files").Categorical(values.astype(float))
    return codes.rename_categories(cells.text_of)


def code_categories(data: Data, wanted: list[Column], source: str) -> None:
    """Make A a DataFrame in which these features, by name or number, are categorical."""
    if not isinstance(data.A, np.ndarray) or data.A.ndim != 2:
        raise refusal(
            f"the features of {source} are not one dense matrix", "leave out $categorical"
        )
    names = list(map(str, data.feature_names))
    places = {cells.folded(name): k for k, name in enumerate(names)}
    columns = {}
    for name in ",".join(map(str, wanted)).split(","):
        k = names.index(name) if name in names else places.get(cells.folded(name))
        if k is None:
            raise ValueError(f"{source} has no feature {name!r}; it has {listed(names)}")
        columns[k] = coded(data.A[:, k])
    numbers = np.delete(data.A, list(columns), axis=1).astype(float)
    data.A = framed(numbers, columns, list(data.feature_names))


def _as_matrix(A: MatrixLike) -> MatrixLike:
    return A if A.ndim > 1 else A.reshape(-1, 1)


def as_response(value: Value, what: str, missing: bool | None) -> Response:
    """A cell array of arrays has one per task."""
    if isinstance(value, list) and value and not all(isinstance(entry, str) for entry in value):
        return [_task_response(entry, what, missing) for entry in value]
    return _task_response(value, what, missing)


def _task_response(value: Value, what: str, missing: bool | None) -> LabelArray:
    """A row or a column becomes a vector. Text is kept, as the names of classes."""
    if value is None:
        raise ValueError(f"{what} {UNREADABLE}")
    y = np.asarray(densified(value))
    if y.dtype.kind != "U":
        y = _numeric(y, what).astype(float)
        _check_entries(np.atleast_1d(y), what, missing)
    y = y.ravel() if y.size == max(y.shape, default=1) else y
    if y.dtype.kind == "U" and (empty := y == "").any():
        if not missing:
            raise refusal(f"entry {empty.argmax() + 1} of {what} is empty", IF_MISSING)
        return np.where(empty, np.array(None), y)
    return y


def _feature_names(candidates: dict[str, Value], A: MatrixLike) -> FeatureNames:
    n = (A[0] if isinstance(A, list) else A).shape[1]
    for what, names in candidates.items():
        if names is None or (isinstance(names, list) and any(name is None for name in names)):
            warn_caller(f"the features have no names, since {what} {UNREADABLE}")
        elif isinstance(names, np.ndarray) and names.size == n:
            if names.dtype.kind in "SU":
                return names.ravel().astype(str).tolist()
            # MATLAB keeps even IDs as doubles, which would be shown rounded.
            is_whole = names.dtype.kind == "f" and np.all(
                (np.abs(names) < 2**53) & (names.round() == names)
            )
            return names.ravel().astype(np.int64) if is_whole else names.ravel()
        elif isinstance(names, list) and len(names) == n:
            return list(map(str, names))
    return range(1, n + 1)


def split_off(data: Data, numbers: list[int], source: str, missing: bool) -> None:
    """Make these columns of A the responses."""
    n = len(data.feature_names)
    if isinstance(data.A, list) or not all(1 <= number <= n for number in numbers):
        raise ValueError(f"response is {listed(numbers)}; {source} needs columns from 1 to {n}")
    A = data.A.tocsc() if is_sparse(data.A) else data.A
    columns = np.array(numbers) - 1
    kept = np.delete(np.arange(n), columns)
    data.A, data.y = A[:, kept], as_response(A[:, columns], source, missing)
    data.response_names = [f"column {number}" for number in numbers]
    data.feature_names = [data.feature_names[j] for j in kept.tolist()]
