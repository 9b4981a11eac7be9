"""Where a job's data comes from, and the columns that its settings name."""

import os
from typing import Any, cast

from slep._core import cells
from slep._core.extras import require
from slep._core.labels import is_pandas
from slep.files import Data, Table, formats, frames
from slep.files.data import Column, FeatureNames
from slep.files.from_tables import find_columns
from slep.files.messages import listed
from slep.jobs.requests.base import DataFrame, Source
from slep.jobs.wording import phrase


def name_of(source: Source) -> str:
    if isinstance(source, Data | DataFrame):
        return "loaded data"
    return source.source if isinstance(source, Table) else os.fspath(source)


def column_name(table: Table | None, name: str) -> str:
    """As the file has it, where a setting may give a number or a range."""
    return name if table is None else ",".join(table.names[j] for j in find_columns(table, [name]))


def as_pandas(frame: Any) -> Any:
    if is_pandas(frame):
        return frame
    require("pyarrow", "files")  # polars converts through it
    return frame.to_pandas()


def opened(
    source: Source, features: list[Column], layout: dict[str, Any]
) -> tuple[Table | Data | str, list[Column]]:
    """A table if the source is one, or else the Data or the path; and the features left to find."""
    if isinstance(source, Table | Data):
        if layout["transpose"]:
            raise ValueError(
                phrase("$transpose has no effect on data that is loaded; give a file or a frame")
            )
        return source, features
    if isinstance(source, DataFrame):
        shape = layout["decimal"], layout["transpose"]
        return frames.table_of(as_pandas(source), name_of(source), *shape), features
    table, features = formats.table_in(source, features, layout)
    return os.fspath(source) if table is None else table, features


class _Header:
    """The names of a matrix's features, which are found as a table's are."""

    def __init__(self, names: FeatureNames) -> None:
        self.names = list(map(str, names))
        spellings = (cells.folded, str)
        self._places = {spelt(name): j for spelt in spellings for j, name in enumerate(self.names)}

    def __contains__(self, name: str) -> bool:
        return cells.folded(name) in self._places

    def find(self, name: Column) -> int:
        text = str(name)
        if text in self:
            return self._places.get(text, self._places[cells.folded(text)])
        is_numbered = all(map(str.isdecimal, self.names))
        if text.isdecimal() and not is_numbered and 0 < int(text) <= len(self.names):
            return int(text) - 1
        raise ValueError(f"the data has no feature {name!r}; it has {listed(self.names)}")


def places_of(wanted: list[Column], names: FeatureNames, table: Table | None = None) -> list[int]:
    """The features that names, numbers, lists and ranges stand for. Numbers count in the table."""
    header = _Header(names)
    if table is None:
        return find_columns(cast(Table, header), wanted)
    places, known = [], set(header.names)
    for entry in wanted:
        columns = [table.names[j] for j in find_columns(table, [entry])]
        is_range = ":" in str(entry) and len(columns) > 1
        others = [name for name in columns if name not in known]
        if others and (not is_range or others == columns):
            raise ValueError(
                f"{listed(others)} of {table.source} is not among the features, which are "
                f"{listed(names)}"
            )
        places += [header.find(name) for name in columns if name in known]
    return list(dict.fromkeys(places))
