"""The jobs that fit no model of the user's."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    MAIN,
    SEED,
    SOURCE,
    TRANSPOSE,
    File,
    ReadingJob,
    Source,
    switch,
)
from slep.jobs.requests.data import OUT
from slep.jobs.result import Result
from slep.jobs.settings import Job, Kind, Setting, at_least


@dataclass(frozen=True, repr=False)
class InfoJob(ReadingJob):
    """List what a data file holds, as `slep info` does.

    The result's value is the file's `Table`, or a dict of its variables.
    """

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
    """Repeat recorded calls of SLEP and compare the outputs, as `slep verify` does.

    The result's value is a list with one `slep.testing.Verdict` per call.
    """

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
            "the difference allowed in an output, as a fraction of its largest entry (default: "
            "1e-6 for most functions)",
        ),
    ] = None
    top: Annotated[
        int,
        Setting(
            MAIN, Kind.NATURAL, "N", "the number of differences to explain (default: {default})"
        ),
    ] = 10

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.verify import work

        return work(self, monitor)


def _count(text: str) -> Setting:
    return Setting(MAIN, Kind.INTEGER, "N", f"{text} (default: {{default}})", limit=at_least(1))


_TRUTHS = {
    "sparse": "scattered features have an effect",
    "group": "whole groups of features have effects",
    "fused": "runs of neighbours share one effect",
}


@dataclass(frozen=True, repr=False, kw_only=True)
class SimulationJob(Job):
    """Simulate data with known coefficients, as `slep simulate` does.

    The result's value is what `slep.datasets.planted` returns.
    """

    truth: Annotated[
        str,
        Setting(
            MAIN,
            Kind.TEXT,
            "KIND",
            "one of those below (default: {default})",
            choices=tuple(_TRUTHS),
            about=_TRUTHS.copy,
        ),
    ] = "sparse"
    samples: Annotated[int, _count("rows of A")] = 100
    features: Annotated[int, _count("columns of A")] = 200
    nonzero: Annotated[int, _count("features with an effect")] = 10
    group_size: Annotated[int, _count("features in a group or a run")] = 5
    noise: Annotated[
        float,
        Setting(
            MAIN,
            Kind.NUMBER,
            "SD",
            "the standard deviation of the noise (default: {default})",
            limit=at_least(0),
        ),
    ] = 0.5
    classes: Annotated[bool, switch(MAIN, "make y the labels -1 and +1")] = False
    seed: Annotated[int, replace(SEED, section=MAIN)] = 0
    out: Annotated[File | Sequence[File], OUT] = ()

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.simulation import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False)
class DemoJob(Job):
    """Fit `LogisticR` to the breast cancer data that comes with slep, as `slep demo` does.

    The result's value is what `LogisticR` returns.
    """

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.demo import work

        return work(self, monitor)
