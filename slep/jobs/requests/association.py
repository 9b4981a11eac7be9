"""The job of an association study."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated

from slep.jobs import choices
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    COLUMNS,
    MAIN,
    MODEL,
    File,
    Names,
    names,
    of_files,
    switch,
)
from slep.jobs.requests.data import SavingJob
from slep.jobs.result import Result
from slep.jobs.settings import Kind, Setting

if TYPE_CHECKING:
    from slep.files import Table


@dataclass(frozen=True, repr=False)
class AssociationJob(SavingJob):
    """Rank the markers of PLINK files by their effects on traits. `value` is the Association."""

    plink: Annotated[
        File, Setting(MAIN, Kind.INPUT, "PLINK", "the .bed file, or its path less the ending")
    ]
    phenotypes: Annotated[
        "File | Table",
        Setting(
            MAIN,
            Kind.INPUT,
            "TABLE",
            "CSV, TSV, xlsx, or parted by spaces",
            loaded=of_files("Table"),
        ),
    ]
    _: KW_ONLY
    traits: Annotated[Names, names(COLUMNS, "(default: all that have no other role)")] = ()
    covariates: Annotated[Names, names(COLUMNS, "adjusted for, and never penalised")] = ()
    id: Annotated[Names, names(COLUMNS, "that of IDs, or those of family and individual")] = ()
    missing: Annotated[
        float,
        Setting(
            COLUMNS,
            Kind.NUMBER,
            "CODE",
            "the number that marks a missing value, or nan for none (default: {default})",
        ),
    ] = -9.0
    zero: Annotated[
        str | None,
        Setting(
            COLUMNS,
            Kind.TEXT,
            text="what 0 means in a trait of 0, 1 and 2: PLINK's missing status, or a count",
            choices=("missing", "count"),
        ),
    ] = None
    model: Annotated[
        str,
        Setting(
            MODEL,
            Kind.TEXT,
            "MODEL",
            "the penalty and the correction (default: {default})",
            offers=choices.association_models,
        ),
    ] = "lmm-lasso"
    markers: Annotated[
        int, Setting(MODEL, Kind.INTEGER, "N", "about how many to find ({default}; at most 1e7)")
    ] = 100
    ratio: Annotated[
        float | None,
        Setting(MODEL, Kind.NUMBER, "R", "instead, lambda over lambda_max (1e-6 to 1)"),
    ] = None
    min_maf: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "F", "drop rarer markers ({default})")
    ] = 0.01
    max_missing: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "F", "drop those missing more ({default})")
    ] = 0.1
    standardize: Annotated[
        bool | None,
        switch(
            MODEL, "penalise markers as if of unit variance (default: yes, except in two-graph)"
        ),
    ] = None
    shared_delta: Annotated[
        bool, switch(MODEL, "one heritability for all traits, as published")
    ] = False
    reml: Annotated[bool, switch(MODEL, "the plain likelihood, as published")] = True
    tol: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "TOL", "the relative duality gap ({default})")
    ] = 1e-6

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.associate import work

        return work(self, monitor)
