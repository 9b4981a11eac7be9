"""What the jobs share in declaring their fields."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, Protocol, TypeAlias, runtime_checkable

from slep.jobs.settings import SHARE, Job, Kind, Section, Setting, at_least

if TYPE_CHECKING:
    from slep.files import Data, Table


@runtime_checkable
class DataFrame(Protocol):
    """A data frame of pandas or polars, recognised without importing either."""

    columns: Any
    dtypes: Any


File: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "File | Table | Data | DataFrame"
Names: TypeAlias = str | int | Sequence[str | int]

MAIN, DATA, COLUMNS, TABLES = Section.MAIN, Section.DATA, Section.COLUMNS, Section.TABLES
SOLVER, MODEL, LAMBDAS = Section.SOLVER, Section.MODEL, Section.LAMBDAS
RESAMPLING, OUTPUTS = Section.RESAMPLING, Section.OUTPUTS


def of_files(*names: str) -> Callable[[], tuple[type, ...]]:
    return lambda: tuple(getattr(import_module("slep.files"), name) for name in names)


SOURCE = Setting(
    MAIN,
    Kind.INPUT,
    "DATA",
    "a file: text (also compressed), Excel, Parquet, ARFF, R, .mat, NumPy or LIBSVM",
    loaded=lambda: (*of_files("Table", "Data")(), DataFrame),
)
TRANSPOSE = Setting(TABLES, Kind.SWITCH, text="the rows of DATA are features, such as genes")
SEED = Setting(RESAMPLING, Kind.NATURAL, "N", "the seed of the random draws (default: {default})")
THREADS = Setting(RESAMPLING, Kind.INTEGER, "N", "the number of threads (default: one per core)")
FOLDS = Setting(
    RESAMPLING,
    Kind.INTEGER,
    "K",
    "the number of folds, each held out in turn (default: {default})",
    limit=at_least(2),
)
LEAVE_ONE_OUT = Setting(
    RESAMPLING, Kind.SWITCH, text="instead of $folds, hold out each sample alone"
)
HALF_SAMPLES = Setting(
    RESAMPLING,
    Kind.INTEGER,
    "N",
    "the number of half-samples (default: {default})",
    limit=at_least(1),
)
THRESHOLD = Setting(
    RESAMPLING,
    Kind.NUMBER,
    "T",
    "the fraction of the runs that must select a feature (default: {default})",
    limit=SHARE,
)
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def names(section: Section, text: str) -> Setting:
    return Setting(section, Kind.NAME, "NAME", text, many=True)


def switch(section: Section, text: str) -> Setting:
    return Setting(section, Kind.SWITCH, text=text)


def _separator(text: str) -> str:
    return _SEPARATORS.get(text, text)


@dataclass(frozen=True, repr=False, kw_only=True)
class ReadingJob(Job):
    """A job that may read a table."""

    header: Annotated[
        int | None,
        Setting(TABLES, Kind.INTEGER, "ROW", "the row that has the column names, or 0 for none"),
    ] = None
    separator: Annotated[
        str | None,
        Setting(
            TABLES,
            Kind.TEXT,
            "CHAR",
            "what separates the cells: one character, or the word tab or space",
            read=_separator,
        ),
    ] = None
    decimal: Annotated[
        str | None,
        Setting(TABLES, Kind.TEXT, "MARK", "the decimal mark: . or ,", choices=(".", ",")),
    ] = None
    encoding: Annotated[
        str | None,
        Setting(
            TABLES,
            Kind.TEXT,
            "CODE",
            "the text encoding, such as cp1252 or utf-16 (default: UTF-8)",
        ),
    ] = None
    sheet: Annotated[
        str | None,
        Setting(
            TABLES,
            Kind.TEXT,
            "NAME",
            "the sheet of a workbook, or the table in an R or MATLAB file",
        ),
    ] = None

    @property
    def layout(self) -> dict[str, Any]:
        """The settings that `slep.files.read_table` takes, as a dict of keywords."""
        return {entry.name: getattr(self, entry.name) for entry in fields(ReadingJob)}
