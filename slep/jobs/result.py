"""What a job found."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from slep.jobs import saving
from slep.jobs.monitor import Monitor
from slep.jobs.settings import Job, Kind, Section, Setting
from slep.jobs.wording import FrontEnd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from slep.solve import Fit

Column: TypeAlias = "NDArray[Any]"  # numbers or text
Columns: TypeAlias = "dict[str, Column]"
Facts: TypeAlias = dict[str, str | float]

_SUFFIXES = saving.VARIABLES + saving.TABLES + saving.PICTURES + saving.PAGES + saving.MODELS
_PATH = Setting(Section.OUTPUTS, Kind.OUTPUT, suffixes=_SUFFIXES, name="path")


class Drawing(NamedTuple):
    """Call it with the axes to draw on. `name` is a word or two, such as for a tab."""

    name: str
    draw: "Callable[[Axes], object]"

    def __call__(self, ax: "Axes") -> object:
        return self.draw(ax)


class Steps(NamedTuple):
    """The fits along a path: the name and the values of its weight, and the table of each fit."""

    name: str
    levels: Column
    chosen: int
    table_at: Callable[[int], Columns]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What a job found, as `run` returns it.

    `value` is the main result. The other attributes are what a front end shows or saves.

    Attributes:
        job: The job, with the choices that depended on the data filled in, such as the loss.
        value: The library's own result, such as a `Path` or a `CrossValidation`. Each job says
            which.
        title: The first line of the summary.
        facts: The labelled lines that follow it.
        chosen: The table of the summary: the selected features, the most important first.
        table: A function that returns the columns of a CSV file.
        variables: A function that returns the variables of a .mat file.
        figures: A dict from captions to functions that draw on given axes. The first is the main
            figure.
        settings: Further settings for the report, besides those of the job.
        model: The `Fit` that is saved as .json, or None if the job chose no single model.
        exports: A dict from the name of an output setting to the function that writes that file in
            another program's format.
        steps: The fits along the path, or None if the job made no path.
        held_out: The name and the value of the chosen fit's cross-validation score, or None.
        files: The paths of the files that the run wrote.
        front_end: The `FrontEnd` of the run.
    """

    job: Job
    value: Any
    title: str
    facts: Facts
    chosen: Columns
    table: Callable[[], Columns]
    variables: Callable[[], dict[str, object]]
    figures: dict[str, Drawing] = field(default_factory=dict)
    settings: dict[str, object] = field(default_factory=dict)
    model: "Fit | None" = None
    exports: dict[str, Callable[[Path], None]] = field(default_factory=dict)
    steps: Steps | None = None
    held_out: tuple[str, float] | None = None
    files: tuple[str, ...] = ()
    front_end: FrontEnd = field(default_factory=FrontEnd)

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings that the run gave."""
        return tuple(self.front_end.warnings)

    def save(self, *paths: str | os.PathLike[str], cancel: threading.Event | None = None) -> None:
        """Write the result to these files. If one fails, none is written.

        Args:
            paths: The ending of each decides what it gets: the variables (.mat), the table (.csv,
                .tsv), the main figure (.png, .svg, .pdf), the report (.html) or the model (.json).
            cancel: As in `run`.
        """
        outputs = [(_PATH, os.fspath(path)) for path in paths]
        saving.check(outputs, self.job)
        saving.write(self, outputs, Monitor(cancel=cancel))

    def __repr__(self) -> str:
        return f"<Result: {self.title}>"
