"""The fields of the jobs that take features and write files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from slep.jobs import saving
from slep.jobs.requests.base import (
    DATA,
    OUTPUTS,
    TRANSPOSE,
    File,
    Names,
    ReadingJob,
    names,
)
from slep.jobs.settings import Kind, Setting

OUT = Setting(
    OUTPUTS,
    Kind.OUTPUT,
    "FILE",
    ".mat, .csv or .tsv; repeatable",
    many=True,
    suffixes=saving.VARIABLES + saving.TABLES,
)
SAVE = Setting(
    OUTPUTS,
    Kind.OUTPUT,
    "FILE",
    "the chosen model as .json, to predict with",
    suffixes=saving.MODELS,
)
EVENT = Setting(
    DATA,
    Kind.NAME,
    "VALUE",
    "for cox, the statuses that are events (default: 1, true, yes or dead; of 1 and 2, the 2)",
    many=True,
)


@dataclass(frozen=True, repr=False, kw_only=True)
class SavingJob(ReadingJob):
    """A job that also writes files."""

    out: Annotated[File | Sequence[File], OUT] = ()
    plot: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "the figure, as .png, .svg or .pdf",
            suffixes=saving.PICTURES,
        ),
    ] = None
    report: Annotated[
        File | None,
        Setting(
            OUTPUTS, Kind.OUTPUT, "FILE", "one self-contained .html page", suffixes=saving.PAGES
        ),
    ] = None


@dataclass(frozen=True, repr=False, kw_only=True)
class DataJob(SavingJob):
    """A job on features and a response."""

    response: Annotated[
        Names, names(DATA, "what to predict; several give a multi-task fit (default: y)")
    ] = ()
    response_file: Annotated[
        File | None, Setting(DATA, Kind.INPUT, "FILE", "where that is, if not in DATA")
    ] = None
    features: Annotated[
        Names, names(DATA, "what to predict from (default: A or X, or the other columns)")
    ] = ()
    ignore: Annotated[
        Names, names(DATA, "columns to leave out; one of sample IDs is left out unasked")
    ] = ()
    tasks: Annotated[
        str | None, Setting(DATA, Kind.NAME, "NAME", "a label per sample; each gets its own model")
    ] = None
    transpose: Annotated[bool, TRANSPOSE] = False
