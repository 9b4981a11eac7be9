"""The job of a saved model."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from slep.jobs.monitor import Monitor
from slep.jobs.requests.association import CASE, MISSING_CODE, ZERO
from slep.jobs.requests.base import (
    DATA,
    MAIN,
    SOURCE,
    TRANSPOSE,
    File,
    Names,
    ReadingJob,
    Source,
    names,
    of_files,
)
from slep.jobs.requests.data import EVENT, OUT
from slep.jobs.result import Result
from slep.jobs.settings import Kind, Setting
from slep.jobs.wording import phrase

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from slep.files import Table
    from slep.solve import Fit


@dataclass(frozen=True, repr=False)
class PredictJob(ReadingJob):
    """Predict new samples with a saved model, as `slep predict` does.

    The result's value has one prediction per sample, or one row of predictions.
    """

    model: Annotated[
        "File | Fit",
        Setting(
            MAIN,
            Kind.INPUT,
            "MODEL",
            "a saved model, as .json",
            loaded=lambda: (import_module("slep.solve").Fit,),
        ),
    ]
    data: Annotated[Source, replace(SOURCE, text=f"{SOURCE.text}; or PLINK files")]
    _: KW_ONLY
    response: Annotated[
        Names, names(DATA, "the true response, to score the predictions (default: as in the fit)")
    ] = ()
    event: Annotated[
        Names, replace(EVENT, text="the status values that mean an event (default: as in the fit)")
    ] = ()
    features: Annotated[
        str | None,
        Setting(DATA, Kind.TEXT, "NAME", "the variable that has the matrix (default: A or X)"),
    ] = None
    times: Annotated[
        "ArrayLike",
        Setting(
            DATA,
            Kind.NUMBER,
            "T",
            "for a Cox model, the times at which to predict survival",
            many=True,
        ),
    ] = ()
    phenotypes: Annotated[
        "File | Table | None",
        Setting(
            DATA,
            Kind.INPUT,
            "TABLE",
            "for PLINK files, a table of the true traits, to score the predictions",
            loaded=of_files("Table"),
        ),
    ] = None
    missing: Annotated[
        float,
        replace(
            MISSING_CODE,
            section=DATA,
            text="the number that marks a missing trait (default: {default})",
        ),
    ] = -9.0
    zero: Annotated[str | None, replace(ZERO, section=DATA)] = None
    case: Annotated[Names, replace(CASE, section=DATA)] = ()
    match: Annotated[
        str,
        Setting(
            DATA,
            Kind.TEXT,
            text="how the model's markers are found in PLINK files (default: {default})",
            choices=("name", "position"),
        ),
    ] = "name"
    min_matched: Annotated[
        float,
        Setting(
            DATA,
            Kind.NUMBER,
            "F",
            "the fraction of the score's variance that the matched markers must give (default: "
            "{default})",
        ),
    ] = 0.5
    transpose: Annotated[bool, TRANSPOSE] = False
    out: Annotated[File | Sequence[File], OUT] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "missing", "zero", "case":
            if self.phenotypes is None and getattr(self, name) != getattr(PredictJob, name):
                raise ValueError(phrase(f"${name} is for $phenotypes, which is not given"))

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.predict import work

        return work(self, monitor)
