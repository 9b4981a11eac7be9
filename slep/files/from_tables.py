"""Take a data set from the columns of a table."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from slep.files import cells
from slep.files.data import Data
from slep.files.messages import listed
from slep.files.table import Table


def find_columns(table: Table, names: Iterable[Any]) -> list[int]:
    """The places of columns, of lists "a,b" and of ranges "first:last" of them."""
    places: list[int] = []
    for name in names:
        if not isinstance(name, str) or name in table or not {",", ":"} & set(name):
            places.append(table.find(name))
        elif "," in name:
            places += find_columns(table, name.split(","))
        else:
            first, last = sorted(map(table.find, name.split(":", 1)))
            places += range(first, last + 1)
    return list(dict.fromkeys(places))


def data_in(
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
    left_out = [] if features else sorted({*table.identifiers(), *table.remarks()} - taken)
    taken.update(left_out)
    candidates = find_columns(table, features) or range(len(table.names))
    columns = [j for j in candidates if j not in taken]
    if not columns:
        raise ValueError(f"{table.source} has no column of features, only {listed(table.names)}")
    names = [table.names[j] for j in columns]
    _refuse_repeats(names + [table.names[j] for j in targets], table.source)
    return Data(
        table.numbers(columns),
        _response(table, targets, labels),
        names,
        [table.names[j] for j in targets],
        left_out=[table.names[j] for j in left_out],
        sample_ids=table.sample_ids(),
        extra={name: np.array(table.text(j)) for name, j in others.items()},
    )


def _refuse_repeats(names: list[str], source: str) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{source} has {count} columns named {name!r}; give each its own name, or set --header "
            "to the row that has the names"
        )


def _response(table: Table, columns: list[int], labels: bool) -> Any:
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


def response_in(
    table: Table, names: list[Any], sample_ids: Any, labels: bool
) -> tuple[Any, list[str]]:
    columns = find_columns(table, names) or _sole_response(table)
    y = _response(table, columns, labels)[_matching_rows(table, sample_ids)]
    return y, [table.names[j] for j in columns]


def _sole_response(table: Table) -> list[int]:
    others = sorted(set(range(len(table.names))) - set(table.identifiers()))
    if "y" not in table and len(others) != 1:
        raise ValueError(f"{table.source} has the columns {listed(table.names)}; set --response")
    return [table.find("y")] if "y" in table else others


def _matching_rows(table: Table, sample_ids: Any) -> Any:
    if sample_ids is None or not table.identifiers():
        return slice(None)
    if (own := table.sample_ids()) is None:
        raise ValueError(f"{table.source} repeats an ID; it needs one row a sample")
    rows = {cells.text_of(key): i for i, key in enumerate(own.tolist())}
    keys = list(map(cells.text_of, sample_ids.tolist()))
    if absent := [key for key in keys if key not in rows]:
        raise ValueError(f"{table.source} has no row for the samples {listed(absent, 3)}")
    return [rows[key] for key in keys]
