"""Take a data set from the columns of a table."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from slep._core.types import ArrayLike, LabelArray
from slep.files import cells
from slep.files.data import Column, Data
from slep.files.messages import listed, refusal
from slep.files.sample_ids import ids_in, matching_rows
from slep.files.table import Table


def find_columns(table: Table, names: Iterable[Column]) -> list[int]:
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
    response: list[Column] | None,
    features: list[Column],
    ignore: list[Column],
    labels: bool,
    extra: list[str],
) -> Data:
    if response is None and "y" not in table:
        present = listed(table.names) if table.has_header else "no header"
        raise refusal(
            f"{table.source} has no column y; it has {present}",
            "set $response to a column's name or number",
        )
    targets = find_columns(table, ["y"] if response is None else response)
    others = {name: table.find(name) for name in extra}
    taken = {*targets, *others.values(), *find_columns(table, ignore)}
    identifiers = [j for j in table.identifiers() if j not in targets]
    left_out = [] if features else sorted({*identifiers, *table.remarks()} - taken)
    taken.update(left_out)
    candidates = find_columns(table, features) or range(len(table.names))
    columns = [j for j in candidates if j not in taken]
    if not columns:
        raise ValueError(f"{table.source} has no column of features, only {listed(table.names)}")
    names = [table.names[j] for j in columns]
    _refuse_repeats(names + [table.names[j] for j in targets], table.source)
    return Data(
        table.numbers(columns),
        _response(table, targets, labels) if targets else None,
        names,
        [table.names[j] for j in targets],
        left_out=[table.names[j] for j in left_out],
        sample_ids=ids_in(table, identifiers),
        extra={name: np.array(table.text(j)) for name, j in others.items()},
    )


def _refuse_repeats(names: list[str], source: str) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise refusal(
            f"{source} has {count} columns named {name!r}",
            "give each its own name, or set $header to the row that has the names",
        )


def _response(table: Table, columns: list[int], labels: bool) -> LabelArray:
    if len(columns) != 1:
        return table.numbers(columns)
    if not (labels and table.is_text(columns[0])):
        return table.numbers(columns)[:, 0]
    words = table.text(columns[0])
    spelling: dict[str, str] = {}
    for word in dict.fromkeys(words):
        if not cells.is_word(word) and word != "-":
            fault = f"holds {word!r}; every sample needs a class"
            table.refuse(words.index(word), columns[0], fault)
    return np.array([spelling.setdefault(cells.folded(word), word) for word in words])


def response_in(
    table: Table, names: list[Column], sample_ids: ArrayLike | None, labels: bool
) -> tuple[LabelArray, list[str]]:
    identifiers = table.identifiers()
    columns = find_columns(table, names) or _sole_response(table, identifiers)
    own = ids_in(table, [j for j in identifiers if j not in columns])
    if sample_ids is not None and own is not None:
        table = table.take(matching_rows(sample_ids, own, table.source))
    return _response(table, columns, labels), [table.names[j] for j in columns]


def _sole_response(table: Table, identifiers: list[int]) -> list[int]:
    others = sorted(set(range(len(table.names))) - set(identifiers))
    if "y" not in table and len(others) != 1:
        raise refusal(f"{table.source} has the columns {listed(table.names)}", "set $response")
    return [table.find("y")] if "y" in table else others
