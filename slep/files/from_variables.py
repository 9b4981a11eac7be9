"""Take a data set from the variables of a .mat, NumPy or LIBSVM file."""

from collections.abc import Sequence

import numpy as np
import scipy

from slep._core.sparse import densified, is_sparse
from slep._core.types import LabelArray, MatrixLike
from slep._core.warnings import warn_caller
from slep.files import cells, formats
from slep.files.data import Column, Data, FeatureNames, Response
from slep.files.formats import FilePath
from slep.files.matlab import UNREADABLE
from slep.files.messages import listed, refusal
from slep.files.variables import Value, is_matrix

_NAME_VARIABLES = ("feature_names", "featureNames", "names")


def data_in(
    path: FilePath, response: list[Column] | None, features: list[Column], extra: list[str]
) -> Data:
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
    A = [_as_matrix(block) for block in A] if isinstance(A, list) else _as_matrix(A)
    if unread := [name for name in others.values() if values[name] is None]:
        raise ValueError(f"{unread[0]} in {path} {UNREADABLE}")
    names = _feature_names({f"{name} in {path}": values[name] for name in named}, A)
    data = Data(A, None, names, targets, extra={key: values[others[key]] for key in others})
    if by_number:
        _split_off(data, [int(number) for number in response or ()], str(path))
    elif targets:
        data.y = _responses(path, values, targets)
    return data


def response_in(path: FilePath, wanted: list[Column]) -> tuple[Response, list[str]]:
    present = list(formats.list_variables(path))
    default = present if len(present) == 1 else ["y"]
    names = [_variable(path, present, [name], "response") for name in wanted or default]
    return _responses(path, formats.read_variables(path, names), names), names


def _responses(path: FilePath, values: dict[str, Value], names: list[str]) -> Response:
    parts = [as_response(values[name], f"{name} in {path}") for name in names]
    return parts[0] if len(parts) == 1 else np.column_stack(parts)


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
    """A real array, a sparse matrix or a list of them, with every entry finite."""
    if isinstance(value, list) and value and not isinstance(value[0], str):
        return [_numeric(block, f"cell {i} of {what}") for i, block in enumerate(value, 1)]
    if value is None:
        raise ValueError(f"{what} {UNREADABLE}")
    if not is_matrix(value) or value.dtype.kind not in "fiub" or 0 in value.shape:
        raise ValueError(f"{what} is not an array of real numbers")
    sparse = is_sparse(value)
    if not np.isfinite(value.data if sparse else value).all():
        entries = scipy.sparse.coo_array(value if sparse else value.reshape(len(value), -1))
        k = np.isfinite(entries.data).argmin()
        raise ValueError(
            f"{what} holds {entries.data[k]} in row {entries.row[k] + 1}, column "
            f"{entries.col[k] + 1}; every entry must be a finite number"
        )
    return value


def _as_matrix(A: MatrixLike) -> MatrixLike:
    return A if A.ndim > 1 else A.reshape(-1, 1)


def as_response(value: Value, what: str) -> Response:
    """A cell array of arrays has one per task."""
    if isinstance(value, list) and value and not all(isinstance(entry, str) for entry in value):
        return [_task_response(entry, what) for entry in value]
    return _task_response(value, what)


def _task_response(value: Value, what: str) -> LabelArray:
    """A row or a column becomes a vector. Text is kept, as the names of classes."""
    if value is None:
        raise ValueError(f"{what} {UNREADABLE}")
    y = np.asarray(densified(value))
    y = y if y.dtype.kind == "U" else _numeric(y, what).astype(float)
    return y.ravel() if y.size == max(y.shape, default=1) else y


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


def _split_off(data: Data, numbers: list[int], source: str) -> None:
    """Make these columns of A the responses."""
    n = len(data.feature_names)
    if isinstance(data.A, list) or not all(1 <= number <= n for number in numbers):
        raise ValueError(f"response is {listed(numbers)}; {source} needs columns from 1 to {n}")
    A = data.A.tocsc() if is_sparse(data.A) else data.A
    columns = np.array(numbers) - 1
    kept = np.delete(np.arange(n), columns)
    data.A, data.y = A[:, kept], as_response(A[:, columns], source)
    data.response_names = [f"column {number}" for number in numbers]
    data.feature_names = [data.feature_names[j] for j in kept.tolist()]
