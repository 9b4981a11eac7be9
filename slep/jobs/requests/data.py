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
    "save the result as .mat, .csv or .tsv; may be given several times",
    many=True,
    suffixes=saving.VARIABLES + saving.TABLES,
)
SAVE = Setting(
    OUTPUTS,
    Kind.OUTPUT,
    "FILE",
    "save the chosen model as .json, for later predictions",
    suffixes=saving.MODELS,
)
EVENT = Setting(
    DATA,
    Kind.NAME,
    "VALUE",
    "for cox, the status values that mean an event (default: 1, true, yes or dead; or 2 if the "
    "values are 1 and 2)",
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
            "save the figure as .png, .svg or .pdf",
            suffixes=saving.PICTURES,
        ),
    ] = None
    report: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "save a report as one self-contained .html page",
            suffixes=saving.PAGES,
        ),
    ] = None


@dataclass(frozen=True, repr=False, kw_only=True)
class DataJob(SavingJob):
    """A job on features and a response."""

    response: Annotated[
        Names, names(DATA, "what to predict; several give a multi-task fit (default: y)")
    ] = ()
    response_file: Annotated[
        File | None,
        Setting(DATA, Kind.INPUT, "FILE", "the file that has the response, if it is not in DATA"),
    ] = None
    features: Annotated[
        Names, names(DATA, "what to predict from (default: A or X, or the other columns)")
    ] = ()
    ignore: Annotated[
        Names, names(DATA, "columns to leave out; a column of sample IDs is left out automatically")
    ] = ()
    tasks: Annotated[
        str | None,
        Setting(
            DATA, Kind.NAME, "NAME", "a task label per sample; each task gets its own coefficients"
        ),
    ] = None
    transpose: Annotated[bool, TRANSPOSE] = False
