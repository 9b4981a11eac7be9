"""The work of an InfoJob."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.display import counted
from slep.files import Data, Table, formats
from slep.files.columns import categoricals
from slep.files.messages import Advice, listed
from slep.jobs.monitor import Monitor
from slep.jobs.requests.simple import InfoJob
from slep.jobs.result import Result
from slep.jobs.sources import name_of, opened

# Up to so many whole numbers may be the codes of categories.
_FEW = 10


class _Listing(NamedTuple):
    value: object
    title: str
    columns: Mapping[str, Sequence[object]]


def work(job: InfoJob, monitor: Monitor) -> Result:
    value, title, listing = _listing(job, monitor)
    columns = {name: np.array(cells, object) for name, cells in listing.items()}
    return Result(job, value, title, {}, columns, lambda: columns, lambda: dict(columns))


def _listing(job: InfoJob, monitor: Monitor) -> _Listing:
    monitor.report(f"reading {name_of(job.data)}")
    source, _ = opened(job.data, [], job.layout | {"transpose": job.transpose})
    if isinstance(source, Table):
        return _table(source, job.top)
    if isinstance(source, Data):
        return _loaded(source)
    return _libsvm(source) if formats.format_of(source) == "libsvm" else _variables(source)


def _table(table: Table, most: int) -> _Listing:
    """Only the first `most` columns are examined."""
    n, identifiers = len(table.names), table.identifiers()
    roles = dict.fromkeys(table.remarks(identifiers), "remarks, or one word throughout")
    roles |= dict.fromkeys(identifiers, "sample IDs")
    contents = [""] * n
    for j in range(min(n, most)):
        contents[j] = roles.get(j) or _content(table, j)
    title = f"{table.source}: {counted(len(table), 'row')} of data in {counted(n, 'column')}"
    numbers = list(table.column_numbers)
    return _Listing(table, title, {"column": numbers, "name": table.names, "holds": contents})


def _content(table: Table, j: int) -> str:
    try:
        if table.is_categorical(j):
            (column,) = categoricals(table, [j], missing=True)
            levels, absent = column.categories, _missing(column.isna())
            return f"categorical with {counted(len(levels), 'level')} ({listed(levels, 5)}){absent}"
        values = table.numbers([j], missing=True)
    except ValueError as error:
        advice = error.args[0] if isinstance(error.args[0], Advice) else Advice(str(error))
        return Advice(advice.fault.removeprefix(f"{table.source}, "), advice.remedy)
    distinct, absent = np.unique(values[~np.isnan(values)]), _missing(np.isnan(values))
    if not distinct.size:
        return "nothing"
    if len(distinct) <= _FEW and not (distinct % 1).any():
        return f"whole numbers ({listed(f'{value:.15g}' for value in distinct)}){absent}"
    return f"numbers from {distinct[0]:.6g} to {distinct[-1]:.6g}{absent}"


def _missing(is_absent: NDArray[np.bool_]) -> str:
    return f", {is_absent.sum():,} missing" if is_absent.any() else ""


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) or "1"


def _variables(path: str) -> _Listing:
    found = formats.list_variables(path)
    columns = {
        "name": list(found),
        "size": [_size(variable.shape) for variable in found.values()],
        "kind": [variable.kind for variable in found.values()],
    }
    return _Listing(found, f"{path}: {counted(len(found), 'variable')}", columns)


def _libsvm(path: str) -> _Listing:
    found = formats.libsvm_variables(path)
    A, values = found["A"], (f"{value:g}" for value in np.unique(found["y"]))
    columns = {
        "name": ["A", "y"],
        "size": [_size(A.shape), str(A.shape[0])],
        "holds": [f"{A.nnz:,} entries", f"the values {listed(values, 5)}"],
    }
    return _Listing(found, f"{path}: LIBSVM, {counted(A.shape[0], 'sample')}", columns)


def _loaded(data: Data) -> _Listing:
    parts = {"A": data.A, "y": data.y, "weights": data.weights} | data.extra
    found = {name: part for name, part in parts.items() if part is not None}
    sizes = [_size((len(v),) if isinstance(v, list) else np.shape(v)) for v in found.values()]
    title = f"loaded data: {counted(len(found), 'variable')}"
    return _Listing(found, title, {"name": list(found), "size": sizes})
