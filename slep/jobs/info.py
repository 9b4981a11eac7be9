"""The work of an InfoJob."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from slep.files import Data, Table, formats
from slep.files.messages import Advice, listed
from slep.jobs.monitor import Monitor
from slep.jobs.requests.simple import InfoJob
from slep.jobs.result import Result
from slep.jobs.wording import count


class _Listing(NamedTuple):
    value: object
    title: str
    columns: Mapping[str, Sequence[object]]


def work(job: InfoJob, monitor: Monitor) -> Result:
    value, title, listing = _listing(job, monitor)
    columns = {name: np.array(cells, object) for name, cells in listing.items()}
    return Result(job, value, title, {}, columns, lambda: columns, lambda: dict(columns))


def _listing(job: InfoJob, monitor: Monitor) -> _Listing:
    if isinstance(job.data, Table):
        return _table(job.data, job.top)
    if isinstance(job.data, Data):
        return _loaded(job.data)
    path = os.fspath(job.data)
    monitor.report(f"reading {path}")
    if formats.is_table(path):
        return _table(formats.read_table(path, **job.layout), job.top)
    return _libsvm(path) if formats.format_of(path) == "libsvm" else _variables(path)


def _table(table: Table, most: int) -> _Listing:
    """Only the first `most` columns are examined."""
    n, identifiers = len(table.names), table.identifiers()
    contents = [""] * n
    for j in range(min(n, most)):
        contents[j] = "sample IDs" if j in identifiers else _content(table, j)
    title = f"{table.source}: {count(len(table), 'row')} of data in {count(n, 'column')}"
    numbers = list(table.column_numbers)
    return _Listing(table, title, {"column": numbers, "name": table.names, "holds": contents})


def _content(table: Table, j: int) -> str:
    try:
        if table.is_text(j):
            return f"words: {listed(sorted(set(table.text(j, missing=True))), 5)}"
        values = table.numbers([j], missing=True)
    except ValueError as error:
        advice = error.args[0] if isinstance(error.args[0], Advice) else Advice(str(error))
        return Advice(advice.fault.removeprefix(f"{table.source}, "), advice.remedy)
    present = values[~np.isnan(values)]
    if not present.size:
        return "nothing"
    missing = f", {values.size - present.size:,} missing" if present.size < values.size else ""
    return f"numbers from {present.min():.6g} to {present.max():.6g}{missing}"


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) or "1"


def _variables(path: str) -> _Listing:
    found = formats.list_variables(path)
    columns = {
        "name": list(found),
        "size": [_size(variable.shape) for variable in found.values()],
        "kind": [variable.kind for variable in found.values()],
    }
    return _Listing(found, f"{path}: {count(len(found), 'variable')}", columns)


def _libsvm(path: str) -> _Listing:
    found = formats.libsvm_variables(path)
    A, values = found["A"], (f"{value:g}" for value in np.unique(found["y"]))
    columns = {
        "name": ["A", "y"],
        "size": [_size(A.shape), str(A.shape[0])],
        "holds": [f"{A.nnz:,} entries", f"the values {listed(values, 5)}"],
    }
    return _Listing(found, f"{path}: LIBSVM, {count(A.shape[0], 'sample')}", columns)


def _loaded(data: Data) -> _Listing:
    parts = {"A": data.A, "y": data.y, "weights": data.weights} | data.extra
    found = {name: part for name, part in parts.items() if part is not None}
    sizes = [_size((len(v),) if isinstance(v, list) else np.shape(v)) for v in found.values()]
    title = f"loaded data: {count(len(found), 'variable')}"
    return _Listing(found, title, {"name": list(found), "size": sizes})
