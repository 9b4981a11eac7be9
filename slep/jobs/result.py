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
    """One result in all its forms.

    Attributes:
        job: The request, with what was left to the data filled in, such as the loss.
        value: The library's own result, such as a Path or a CrossValidation.
        title, facts: The head of the summary.
        chosen: The table of the summary: the features in use, the most important first.
        table, variables: Give the contents of a CSV and of a .mat file.
        figures: By caption, functions that draw on the axes given. The first is the main one.
        settings: For the report, beside those of the job.
        model: The fit that a .json file gets, if the job chose one.
        exports: For an output in another program's format, what writes it, by its setting's name.
        steps: The fits of a path, if the job made one.
        held_out: The name and the value of the chosen fit's score in cross-validation.
        files: Those that the run wrote.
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
        return tuple(self.front_end.warnings)

    def save(self, *paths: str | os.PathLike[str], cancel: threading.Event | None = None) -> None:
        """Write all these files or none: .mat, .csv, .tsv, .png, .svg, .pdf, .html or .json."""
        outputs = [(_PATH, os.fspath(path)) for path in paths]
        saving.check(outputs, self.job)
        saving.write(self, outputs, Monitor(cancel=cancel))

    def __repr__(self) -> str:
        return f"<Result: {self.title}>"
