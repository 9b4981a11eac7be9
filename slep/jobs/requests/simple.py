"""The jobs that fit no model of the user's."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    MAIN,
    SOURCE,
    TRANSPOSE,
    File,
    ReadingJob,
    Source,
)
from slep.jobs.result import Result
from slep.jobs.settings import Job, Kind, Setting


@dataclass(frozen=True, repr=False)
class InfoJob(ReadingJob):
    """List what a data file holds. `value` is its Table, or its variables by name."""

    data: Annotated[Source, SOURCE]
    _: KW_ONLY
    top: Annotated[int, Setting(MAIN, Kind.NATURAL, "N", "lines to print (default: {default})")] = (
        100
    )
    transpose: Annotated[bool, TRANSPOSE] = False

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.info import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False)
class VerifyJob(Job):
    """Replay recorded calls of SLEP. `value` is a list with a slep.testing.Verdict for each."""

    recordings: Annotated[
        File | Sequence[File],
        Setting(MAIN, Kind.INPUT, "FILE", "a .mat file from slep_record, or a folder", many=True),
    ]
    _: KW_ONLY
    tol: Annotated[
        float | None,
        Setting(
            MAIN,
            Kind.NUMBER,
            "TOL",
            "the difference allowed in an output, as a share of its largest entry (default: 1e-6 "
            "for most functions)",
        ),
    ] = None
    top: Annotated[
        int, Setting(MAIN, Kind.NATURAL, "N", "differences to explain (default: {default})")
    ] = 10

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.verify import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False)
class DemoJob(Job):
    """Fit LogisticR to the breast cancer data that ships with slep. `value` is what it returns."""

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.demo import work

        return work(self, monitor)
