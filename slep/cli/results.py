"""What a subcommand found, and its way to the screen and to files."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from slep._core.extras import require
from slep._core.types import Array
from slep.cli import terminal
from slep.files import Data, write_csv, write_mat
from slep.files.drafts import check_writable, replacing

Columns = dict[str, Any]
Drawing = Callable[[Any], Any]  # draws on the axes given

_SUFFIXES = {
    "--out": (".mat", ".csv", ".tsv"),
    "--plot": (".png", ".svg", ".pdf"),
    "--report": (".html", ".htm"),
}


@dataclass
class Result:
    """One result in all its forms.

    Attributes:
        title, facts: The head of the summary.
        chosen: The features to show, the most important first.
        table, variables: Give the contents of a CSV and of a .mat file, if one is asked for.
        figures: By caption. The first is that of --plot.
        settings: For the report, beside those of the flags.
    """

    title: str
    facts: dict[str, Any]
    chosen: Columns
    table: Callable[[], Columns]
    variables: Callable[[], dict[str, Any]]
    figures: dict[str, Drawing]
    settings: dict[str, Any] = field(default_factory=dict)


class Outputs:
    """The files to write. They are checked on construction, which comes before the work."""

    def __init__(self, arguments: Namespace, inputs: Iterable[str | None]) -> None:
        self.arguments = arguments
        given = {"--out": arguments.out, "--plot": [arguments.plot], "--report": [arguments.report]}
        self.files = [(flag, path) for flag in given for path in given[flag] if path is not None]
        self.keep(inputs)
        for flag, path in self.files:
            if Path(path).suffix.lower() not in _SUFFIXES[flag]:
                raise ValueError(f"{flag} is {path}; it must end in {' or '.join(_SUFFIXES[flag])}")
            if (
                sum(os.path.realpath(other) == os.path.realpath(path) for _, other in self.files)
                > 1
            ):
                raise ValueError(f"{path} is given for two outputs")
            check_writable(path)
        if arguments.plot or arguments.report:
            require("matplotlib", "plot")

    def keep(self, inputs: Iterable[str | None]) -> None:
        """Refuse to write over any of these, under whatever name."""
        present = [source for source in inputs if source and os.path.exists(source)]
        for flag, path in self.files:
            if os.path.exists(path) and any(os.path.samefile(path, source) for source in present):
                raise ValueError(f"{flag} is {path}, which is an input; choose another name")

    def deliver(self, result: Result) -> None:
        """No file takes its place until all are complete."""
        with ExitStack() as stack, terminal.working("writing"):
            for flag, path in self.files:
                self._write(flag, stack.enter_context(replacing(path)), result)
        print(terminal.printable(result.title))
        terminal.print_facts(result.facts)
        if self.arguments.top and any(map(len, result.chosen.values())):
            terminal.print_table(result.chosen, self.arguments.top)
        if self.files:
            print("\nWrote", terminal.printable(", ".join(path for _, path in self.files)))

    def _write(self, flag: str, draft: Path, result: Result) -> None:
        if flag == "--out" and draft.suffix.lower() == ".mat":
            write_mat(draft, result.variables())
        elif flag == "--out":
            write_csv(draft, result.table())
        else:
            from slep.cli import report

            if flag == "--plot":
                draft.write_bytes(report.picture(next(iter(result.figures.values())), draft.suffix))
            else:
                draft.write_text(report.page(result, self.arguments), "utf-8", "backslashreplace")


def drawing(name: str, *arguments: Any, **keywords: Any) -> Drawing:
    """A function of slep.plot, which is imported only if a figure is asked for."""
    return lambda ax: getattr(import_module("slep.plot"), name)(*arguments, ax=ax, **keywords)


def names_of(data: Data) -> Any:
    return np.asarray(data.feature_names, dtype=object)


def column_names(data: Data, k: int) -> list[str]:
    """Headers for the k columns of the coefficients."""
    if k == 1:
        return ["coefficient"]
    names = data.response_names if len(data.response_names) == k else range(1, k + 1)
    return [f"coefficient {name}" for name in names]


def coefficient_columns(names: Any, x: Array, headers: Sequence[str], c: Any = None) -> Columns:
    """One row a feature, below a row for the intercepts if there are any."""
    x = x.reshape(len(x), len(headers))
    if c is not None:
        names, x = np.concatenate([["(intercept)"], names]), np.vstack([np.ravel(c), x])
    return joined({"feature": names}, headers, x.T)


def joined(columns: Columns, headers: Iterable[str], more: Iterable[Any]) -> Columns:
    """With more columns. A header that is taken, as by a feature called lambda, gets a mark."""
    columns = dict(columns)
    for header, column in zip(headers, more, strict=True):
        while header in columns:
            header += "_"
        columns[header] = column
    return columns


def largest_first(names: Any, x: Array, headers: Sequence[str]) -> Columns:
    """The features with a coefficient that is not 0."""
    sizes = np.abs(x.reshape(len(x), -1)).max(axis=1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return coefficient_columns(names[order], x[order], headers)


def name_variables(data: Data) -> dict[str, Any]:
    """The names, for a .mat file."""
    return {"feature_names": data.feature_names, "response_names": data.response_names or None}
