"""Take a data set from the columns of a table."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from slep._core import cells
from slep._core.types import ArrayLike, LabelArray, MatrixLike
from slep.files.columns import IF_MISSING, IF_WORD, categoricals, framed, warn_of_blank_rows
from slep.files.data import Column, Data, allows_missing, side_by_side
from slep.files.layout import FEATURES_NAME
from slep.files.messages import listed, refusal
from slep.files.sample_ids import ids_in, matching_rows
from slep.files.table import TRANSPOSE, Table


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
    *,
    weights: str | None = None,
    on_missing: str = "error",
    categorical: Sequence[Column] = (),
) -> Data:
    """As `load` has it."""
    missing = allows_missing(on_missing)
    if response is None and "y" not in table:
        table.check_not_a_row(["y"])
        remedy = "set $response to a column's name or number"
        if FEATURES_NAME.match(table.header[0]):
            remedy += f". It looks transposed: {TRANSPOSE}"
        present = listed(table.names) if table.has_header else "no header"
        raise refusal(f"{table.source} has no column y; it has {present}", remedy)
    targets = find_columns(table, ["y"] if response is None else response)
    others = {name: table.find(name) for name in extra}
    taken = {*targets, *others.values(), *find_columns(table, [*ignore, *filter(None, [weights])])}
    declared = set(find_columns(table, categorical))
    identifiers = [j for j in table.identifiers() if j not in targets and j not in declared]
    unused = [] if features else [*identifiers, *table.remarks(identifiers)]
    left_out = sorted(set(unused) - taken - declared - set(table.aside))
    taken.update(left_out, () if features else set(table.aside) - declared)
    candidates = find_columns(table, features) or range(len(table.names))
    columns = [j for j in candidates if j not in taken]
    if not columns:
        raise ValueError(f"{table.source} has no column of features, only {listed(table.names)}")
    names = [table.names[j] for j in columns]
    _refuse_repeats(names + [table.names[j] for j in targets], table.source)
    if missing and not table.is_transposed:
        warn_of_blank_rows(table)
    return Data(
        _features(table, columns, declared, missing),
        response_of(table, targets, labels, missing) if targets else None,
        names,
        [table.names[j] for j in targets],
        weights=table.numbers([table.find(weights)])[:, 0] if weights else None,
        left_out=[table.names[j] for j in left_out],
        sample_ids=ids_in(table, identifiers),
        extra={name: np.array(table.text(j)) for name, j in others.items()},
    )


def _features(table: Table, columns: list[int], declared: set[int], missing: bool) -> MatrixLike:
    words = {k: j for k, j in enumerate(columns) if j in declared or table.is_categorical(j)}
    others = [j for k, j in enumerate(columns) if k not in words]
    numbers = table.numbers(others, missing, IF_MISSING, IF_WORD)
    if not words:
        return numbers
    coded = dict(zip(words, categoricals(table, list(words.values()), missing), strict=True))
    return framed(numbers, coded, [table.names[j] for j in columns])


def _refuse_repeats(names: list[str], source: str) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise refusal(
            f"{source} has {count} columns named {name!r}",
            "give each its own name, or set $header to the row that has the names",
        )


def response_of(table: Table, columns: list[int], labels: bool, missing: bool) -> LabelArray:
    """Numbers, with NaN for a missing one; or with `labels`, words, with None for a missing one."""
    if not (labels and any(_has_words(table, j) for j in columns)):
        values = table.values(columns, missing, IF_MISSING)
        return values[:, 0] if len(columns) == 1 else values
    if len(columns) > 1:
        return side_by_side([response_of(table, [j], labels, missing) for j in columns])
    classes = categoricals(table, columns, missing)[0]
    words = classes.categories.tolist()
    return np.array([*words, None] if classes.isna().any() else words)[classes.codes]


def _has_words(table: Table, j: int) -> bool:
    return (table.is_text(j) or table.is_categorical(j)) and not all(
        map(cells.is_number, table.column(j).dropna().unique().tolist())
    )


def response_in(
    table: Table, names: list[Column], sample_ids: ArrayLike | None, labels: bool, missing: bool
) -> tuple[LabelArray, list[str]]:
    identifiers = table.identifiers()
    columns = find_columns(table, names) or _sole_response(table, identifiers)
    own = ids_in(table, [j for j in identifiers if j not in columns])
    if sample_ids is not None and own is not None:
        table = table.take(matching_rows(sample_ids, own, table.source))
    y = response_of(table, columns, labels, missing)
    if y.dtype.kind == "f":
        table.check_last_row(y.reshape(len(y), -1), identifiers)
    return y, [table.names[j] for j in columns]


def _sole_response(table: Table, identifiers: list[int]) -> list[int]:
    others = sorted(set(range(len(table.names))) - set(identifiers))
    if "y" not in table and len(others) != 1:
        raise refusal(f"{table.source} has the columns {listed(table.names)}", "set $response")
    return [table.find("y")] if "y" in table else others
