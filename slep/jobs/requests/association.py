"""The job of an association study."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated

from slep.jobs import choices, saving
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    COLUMNS,
    MAIN,
    MODEL,
    OUTPUTS,
    RESAMPLING,
    File,
    Names,
    names,
    of_files,
    switch,
)
from slep.jobs.requests.data import SavingJob
from slep.jobs.result import Result
from slep.jobs.settings import Kind, Setting
from slep.jobs.wording import phrase

if TYPE_CHECKING:
    from slep.files import Table

MISSING_CODE = Setting(
    COLUMNS,
    Kind.NUMBER,
    "CODE",
    "the number that marks a missing value, or nan for none (default: {default})",
)
ZERO = Setting(
    COLUMNS,
    Kind.TEXT,
    text="what 0 means in a trait of 0, 1 and 2: PLINK's missing status, or a count",
    choices=("missing", "count"),
)
CASE = Setting(
    COLUMNS,
    Kind.NAME,
    "WORD",
    "what marks a case in a trait of two words (default: one such as case or yes)",
    many=True,
)


@dataclass(frozen=True, repr=False)
class AssociationJob(SavingJob):
    """Find the markers of PLINK files that act on traits. `value` is the Association."""

    plink: Annotated[
        File | Sequence[File],
        Setting(
            MAIN,
            Kind.INPUT,
            "PLINK",
            "a .bed or .pgen file, with or without its ending; or one per chromosome",
            many=True,
        ),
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
    missing: Annotated[float, MISSING_CODE] = -9.0
    zero: Annotated[str | None, ZERO] = None
    case: Annotated[Names, CASE] = ()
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
    loss: Annotated[
        str | None,
        Setting(
            MODEL,
            Kind.TEXT,
            text="(default: logistic if all traits have two values and the model is not mixed)",
            choices=("squares", "logistic"),
        ),
    ] = None
    markers: Annotated[
        int | None,
        Setting(
            MODEL,
            Kind.INTEGER,
            "N",
            "go on to about this many, up to 1e7 (default: stop at the threshold)",
        ),
    ] = None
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
    min_hwe: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "P", "drop those with a lower Hardy-Weinberg p-value")
    ] = 0.0
    max_sample_missing: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "F", "first drop samples that lack more of their calls")
    ] = 1.0
    heterozygosity_sd: Annotated[
        float | None,
        Setting(MODEL, Kind.NUMBER, "Z", "and those whose heterozygosity is more SDs off the mean"),
    ] = None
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
    permutations: Annotated[
        int,
        Setting(RESAMPLING, Kind.NATURAL, "N", "for the threshold, or 0 for none ({default})"),
    ] = 100
    error_rate: Annotated[
        float,
        Setting(RESAMPLING, Kind.NUMBER, "P", "the chance that noise passes it ({default})"),
    ] = 0.05
    rank: Annotated[
        str,
        Setting(
            RESAMPLING,
            Kind.TEXT,
            text="by the size of the effect, or by stability selection (default: {default})",
            choices=("effect", "stability"),
        ),
    ] = "effect"
    runs: Annotated[
        int, Setting(RESAMPLING, Kind.INTEGER, "N", "half-samples of that ({default})")
    ] = 100
    seed: Annotated[
        int, Setting(RESAMPLING, Kind.NATURAL, "N", "of the random draws (default: {default})")
    ] = 0
    jobs: Annotated[
        int, Setting(RESAMPLING, Kind.INTEGER, "N", "threads for them (default: one per core)")
    ] = -1
    save: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "the polygenic score as .json, to predict with",
            suffixes=saving.MODELS,
        ),
    ] = None
    weights: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "its weights, as PLINK takes them to score",
            suffixes=(".txt", ".tsv", ".score"),
        ),
    ] = None
    frequencies: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "its allele frequencies, for PLINK to fill missing calls",
            suffixes=(".frq", ".txt"),
        ),
    ] = None
    sparse_score: Annotated[
        bool, switch(OUTPUTS, "leave a mixed model's random effect out of the score")
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.permutations and self.markers is None and self.ratio is None:
            fault = "$permutations is 0, so there is no threshold; give $markers or $ratio"
            raise ValueError(phrase(fault))

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.associate import work

        return work(self, monitor)
