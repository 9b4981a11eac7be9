"""The files of a result. They are checked before the work, and written all or none."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from slep._core.extras import require
from slep.jobs.monitor import Monitor
from slep.jobs.settings import Job, Kind, Setting
from slep.jobs.wording import phrase

if TYPE_CHECKING:
    from slep.jobs.result import Result

Outputs: TypeAlias = Sequence[tuple[Setting, str]]

VARIABLES, TABLES = (".mat",), (".csv", ".tsv")
PICTURES, PAGES = (".png", ".svg", ".pdf"), (".html", ".htm")
MODELS = (".json",)


def check(outputs: Outputs, job: Job) -> None:
    if not outputs:
        return
    from slep._core.drafts import check_writable

    protect((path for _, path in job.files(Kind.INPUT)), outputs)
    places = [os.path.realpath(path) for _, path in outputs]
    for setting, path in outputs:
        if _suffix(path) not in setting.suffixes:
            endings = " or ".join(setting.suffixes)
            raise ValueError(phrase(f"${setting.name} is {{}}; it must end in {endings}", path))
        if places.count(os.path.realpath(path)) > 1:
            raise ValueError(f"{path} is given for two outputs")
        check_writable(path)
    if any(_suffix(path) in PICTURES + PAGES for _, path in outputs):
        require("matplotlib", "plot")


def protect(inputs: Iterable[str], outputs: Outputs) -> None:
    """Refuse to write over any of the inputs, under whatever name."""
    present = list(filter(os.path.exists, inputs))
    for setting, path in outputs:
        if os.path.exists(path) and any(os.path.samefile(path, source) for source in present):
            fault = f"${setting.name} is {{}}, which is an input; choose another name"
            raise ValueError(phrase(fault, path))


def write(result: "Result", outputs: Outputs, monitor: Monitor) -> None:
    """No file takes its place until all are complete."""
    if not outputs:
        return
    from slep._core.drafts import replacing

    with ExitStack() as drafts:
        for setting, path in outputs:
            monitor.report("writing")
            writer = result.exports.get(setting.name, partial(_write, result))
            writer(drafts.enter_context(replacing(path)))
        monitor.stop_if_cancelled()


def _write(result: "Result", draft: Path) -> None:
    from slep.files import write_csv, write_mat

    if _suffix(draft) in VARIABLES:
        write_mat(draft, result.variables())
    elif _suffix(draft) in TABLES:
        write_csv(draft, result.table())
    elif _suffix(draft) in MODELS:
        if result.model is None:
            raise ValueError("this result has no model; cross-validation or BIC chooses one")
        result.model.save(draft)
    else:
        from slep.jobs import report

        if _suffix(draft) in PAGES:
            draft.write_text(report.page(result), "utf-8", "backslashreplace")
        elif result.figures:
            draft.write_bytes(report.picture(next(iter(result.figures.values())), draft.suffix))
        else:
            raise ValueError("this result has no figure; save it as a table or a report")


def _suffix(path: str | Path) -> str:
    return Path(path).suffix.lower()
