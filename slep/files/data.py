"""From a file of any format to a matrix, its responses and their names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse

from slep._types import MatrixLike
from slep.files import cells, formats
from slep.files.formats import FilePath
from slep.files.table import Table, listed

Columns = str | int | Sequence[str | int]

_NAME_VARIABLES = ("feature_names", "featureNames", "names")


@dataclass(eq=False, repr=False)
class Data:
    """What `load` read.

    Attributes:
        A: Samples x features, dense or sparse; from a cell array, a list with one matrix a task.
        y: A vector, or a matrix with one column a response; for tasks, a list; or None.
        feature_names: From the header, or from a variable called feature_names or names. Otherwise
            the numbers of the features.
        response_names: One a column of y.
        weights: One a sample, if they were asked for.
        left_out: The columns that were taken for the names of the samples.
        extra: The other columns or variables that were asked for.
    """

    A: MatrixLike
    y: Any
    feature_names: Sequence[Any]
    response_names: list[str]
    weights: Any = None
    left_out: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Data: features {listed(self.feature_names, 3)}; y {listed(self.response_names)}>"


def load(
    path: FilePath,
    response: Columns | None = None,
    *,
    features: Columns | None = None,
    ignore: Columns = (),
    weights: str | None = None,
    labels: bool = False,
    extra: Iterable[str] = (),
    **layout: Any,
) -> Data:
    """Read a data set from a .mat, .npy, .npz, CSV, TSV, Excel or LIBSVM file.

    A column is given by its name, in any letter case, or by its number from 1.

    Args:
        response: Columns of a table; or a variable, or columns of the matrix. By default y, and
            for no response ().
        features: Columns of a table, where "first:last" is a range; by default all that have no
            other role and do not name the samples. Or a variable, by default A or X.
        ignore: Columns of a table to leave out.
        weights: A column or variable of sample weights.
        labels: Whether a table's response may be words, which name classes.
        extra: Further variables, or columns as text, to put in Data.extra.
        layout: header, separator, decimal, encoding and sheet, as in read_table.

    Raises:
        ValueError: If a cell is missing or is no number, with its row and column.
        OSError: If the file cannot be read.
    """
    wanted = None if response is None else _as_list(response)
    chosen = [] if features is None else _as_list(features)
    if formats.is_table(path):
        table = formats.read_table(path, **layout)
        ignored = [*_as_list(ignore), *filter(None, [weights])]
        data = _from_table(table, wanted, chosen, ignored, labels, list(extra))
        data.weights = table.numbers([table.find(weights)])[:, 0] if weights else None
        return data
    if _as_list(ignore) or len(chosen) > 1:
        raise ValueError(f"{path} is not a table: --features names one variable, without --ignore")
    data = _from_variables(path, wanted, chosen, [*extra, *filter(None, [weights])])
    data.weights = as_response(data.extra[weights], f"{weights} in {path}") if weights else None
    return data


def load_response(
    path: FilePath, response: Columns | None = None, *, labels: bool = False, **layout: Any
) -> tuple[Any, list[str]]:
    """y and its names, from a file of its own. By default y is called y, or is all there is."""
    wanted = [] if response is None else _as_list(response)
    if formats.is_table(path):
        table = formats.read_table(path, **layout)
        if not wanted and len(table.names) > 1 and "y" not in table:
            raise ValueError(f"{path} has several columns; set --response to {listed(table.names)}")
        columns = find_columns(
            table, wanted or ["y" if "y" in table else int(table.column_numbers[0])]
        )
        return table_response(table, columns, labels), [table.names[j] for j in columns]
    present = list(formats.list_variables(path))
    default = present if len(present) == 1 else ["y"]
    names = [_variable(path, present, [name], "--response") for name in wanted or default]
    return _responses(path, formats.read_variables(path, names), names), names


def _as_list(columns: Columns) -> list[Any]:
    return [columns] if isinstance(columns, (str, int)) else list(columns)


def find_columns(table: Table, names: Iterable[Any]) -> list[int]:
    """The places of columns, and of ranges "first:last" of them."""
    places: list[int] = []
    for name in names:
        ends = [name] if str(name) in table or ":" not in str(name) else name.split(":", 1)
        first, last = sorted([table.find(ends[0]), table.find(ends[-1])])
        places += range(first, last + 1)
    return list(dict.fromkeys(places))


def _from_table(
    table: Table,
    response: list[Any] | None,
    features: list[Any],
    ignore: list[Any],
    labels: bool,
    extra: list[str],
) -> Data:
    if response is None and "y" not in table:
        raise ValueError(
            f"{table.source} has no column y; set --response to one of "
            f"{listed(table.names if table.has_header else ['its column numbers'])}"
        )
    targets = find_columns(table, ["y"] if response is None else response)
    others = {name: table.find(name) for name in extra}
    taken = {*targets, *others.values(), *find_columns(table, ignore)}
    left_out = [] if features else [j for j in table.identifiers() if j not in taken]
    taken.update(left_out)
    candidates = find_columns(table, features) or range(len(table.names))
    columns = [j for j in candidates if j not in taken]
    if not columns:
        raise ValueError(f"{table.source} has no column of features, only {listed(table.names)}")
    names = [table.names[j] for j in columns]
    _refuse_repeats(names + [table.names[j] for j in targets], table.source)
    return Data(
        table.numbers(columns),
        table_response(table, targets, labels),
        names,
        [table.names[j] for j in targets],
        left_out=[table.names[j] for j in left_out],
        extra={name: np.array(table.text(j)) for name, j in others.items()},
    )


def _refuse_repeats(names: list[str], source: str) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{source} has {count} columns named {name!r}; give each its own name, or set --header "
            "to the row that has the names"
        )


def table_response(table: Table, columns: list[int], labels: bool) -> Any:
    if len(columns) != 1:
        return table.numbers(columns) if columns else None
    if not (labels and table.is_text(columns[0])):
        return table.numbers(columns)[:, 0]
    words = table.text(columns[0])
    spelling: dict[str, str] = {}
    for i, word in enumerate(words):
        if cells.is_missing(word) and word != "-":
            table.refuse(i, columns[0], f"holds {word!r}; every sample needs a class")
    return np.array([spelling.setdefault(cells.folded(word), word) for word in words])


def _from_variables(
    path: FilePath, response: list[Any] | None, features: list[Any], extra: list[str]
) -> Data:
    loaded = formats.libsvm_variables(path) if formats.format_of(path) == "libsvm" else None
    present = list(loaded or formats.list_variables(path))
    matrix = _variable(path, present, features or ["A", "X"], "--features")
    by_number = bool(response) and all(str(name).isdecimal() for name in response or ())
    if response is None:
        targets = [_variable(path, present, ["y"], "--response")]
    else:
        targets = [
            _variable(path, present, [name], "--response") for name in response if not by_number
        ]
    others = {name: _variable(path, present, [name], "the name") for name in extra}
    named = [name for name in _NAME_VARIABLES if name in present]
    values = loaded or formats.read_variables(path, {matrix, *targets, *others.values(), *named})
    A = numeric(values[matrix], f"{matrix} in {path}")
    A = [_as_matrix(block) for block in A] if isinstance(A, list) else _as_matrix(A)
    names = _feature_names([values[name] for name in named], A)
    data = Data(A, None, names, targets, extra={key: values[others[key]] for key in others})
    if by_number:
        _split_off(data, [int(number) for number in response or ()], str(path))
    elif targets:
        data.y = _responses(path, values, targets)
    return data


def _responses(path: FilePath, values: dict[str, Any], names: list[str]) -> Any:
    parts = [as_response(values[name], f"{name} in {path}") for name in names]
    return parts[0] if len(parts) == 1 else np.column_stack(parts)


def _variable(path: FilePath, present: list[str], names: list[Any], option: str) -> str:
    """The first of the names that is there, as it is written or else in another letter case."""
    for spelt in (str, cells.folded):
        for name in names:
            if found := [other for other in present if spelt(other) == spelt(name)]:
                return found[0]
    raise ValueError(
        f"{path} has no variable {' or '.join(map(str, names))}; it has "
        f"{listed(present) or 'none'}. Set {option} to one of them"
        + (", or to the number of a column of the matrix" if option == "--response" else "")
    )


def numeric(value: Any, what: str) -> Any:
    """A real array, a sparse matrix or a list of them, with every entry finite."""
    if isinstance(value, list) and value and not isinstance(value[0], str):
        return [numeric(block, f"cell {i} of {what}") for i, block in enumerate(value, 1)]
    if not hasattr(value, "dtype") or value.dtype.kind not in "fiub" or 0 in value.shape:
        raise ValueError(
            f"{what} is not an array of real numbers; in MATLAB, convert a table with table2array"
        )
    is_sparse = scipy.sparse.issparse(value)
    if not np.isfinite(value.data if is_sparse else value).all():
        entries = scipy.sparse.coo_array(value if is_sparse else value.reshape(len(value), -1))
        k = np.isfinite(entries.data).argmin()
        raise ValueError(
            f"{what} holds {entries.data[k]} in row {entries.row[k] + 1}, column "
            f"{entries.col[k] + 1}; every entry must be a finite number"
        )
    return value


def _as_matrix(A: Any) -> Any:
    return A if A.ndim > 1 else A.reshape(-1, 1)


def as_response(value: Any, what: str) -> Any:
    """A row or a column becomes a vector. Text is kept, as the names of classes."""
    if isinstance(value, list) and value and not all(isinstance(entry, str) for entry in value):
        return [as_response(entry, what) for entry in value]
    if hasattr(value, "toarray"):
        value = value.toarray()
    y = np.asarray(value)
    y = y if y.dtype.kind == "U" else numeric(y, what).astype(float)
    return y.ravel() if y.size == max(y.shape, default=1) else y


def _feature_names(candidates: list[Any], A: Any) -> Any:
    n = (A[0] if isinstance(A, list) else A).shape[1]
    for names in candidates:
        if isinstance(names, np.ndarray) and names.size == n:
            return names.ravel().astype(str).tolist() if names.dtype.kind in "SU" else names.ravel()
        if isinstance(names, list) and len(names) == n:
            return list(map(str, names))
    return range(1, n + 1)


def _split_off(data: Data, numbers: list[int], source: str) -> None:
    """Make these columns of A the responses."""
    n = len(data.feature_names)
    if isinstance(data.A, list) or not all(1 <= number <= n for number in numbers):
        raise ValueError(f"response is {listed(numbers)}; {source} needs columns from 1 to {n}")
    A = data.A.tocsc() if hasattr(data.A, "tocsc") else data.A
    columns = np.array(numbers) - 1
    kept = np.delete(np.arange(n), columns)
    data.A, data.y = A[:, kept], as_response(A[:, columns], source)
    data.response_names = [f"column {number}" for number in numbers]
    data.feature_names = [data.feature_names[j] for j in kept.tolist()]
