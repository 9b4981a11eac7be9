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
    SEED,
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
    text="what 0 means in a trait of 0, 1 and 2: a missing status, as in PLINK, or a real count",
    choices=("missing", "count"),
)
CASE = Setting(
    COLUMNS,
    Kind.NAME,
    "WORD",
    "the label of the cases in a trait given as text (default: a word such as case or yes)",
    many=True,
)


@dataclass(frozen=True, repr=False)
class AssociationJob(SavingJob):
    """Find the markers in PLINK files that act on traits, as `slep associate` does.

    The result's value is the `Association`.
    """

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
            "the table of traits: CSV, TSV, xlsx, or separated by spaces",
            loaded=of_files("Table"),
        ),
    ]
    _: KW_ONLY
    traits: Annotated[
        Names, names(COLUMNS, "the traits (default: all columns that have no other role)")
    ] = ()
    covariates: Annotated[
        Names, names(COLUMNS, "columns to adjust for; they are never penalised")
    ] = ()
    id: Annotated[
        Names, names(COLUMNS, "the column of sample IDs, or those of family and individual IDs")
    ] = ()
    missing: Annotated[float, MISSING_CODE] = -9.0
    zero: Annotated[str | None, ZERO] = None
    case: Annotated[Names, CASE] = ()
    model: Annotated[
        str,
        Setting(
            MODEL,
            Kind.TEXT,
            "MODEL",
            "the penalty, and whether to correct for relatedness (default: {default})",
            offers=choices.association_models,
        ),
    ] = "lmm-lasso"
    loss: Annotated[
        str | None,
        Setting(
            MODEL,
            Kind.TEXT,
            text=(
                "the loss (default: logistic if all traits have two values and the model is not "
                "mixed)"
            ),
            choices=("squares", "logistic"),
        ),
    ] = None
    markers: Annotated[
        int | None,
        Setting(
            MODEL,
            Kind.INTEGER,
            "N",
            "select about N markers, at most 1e7 (default: stop at the threshold)",
        ),
    ] = None
    ratio: Annotated[
        float | None,
        Setting(MODEL, Kind.NUMBER, "R", "or stop at this fraction of lambda_max (1e-6 to 1)"),
    ] = None
    min_maf: Annotated[
        float,
        Setting(
            MODEL,
            Kind.NUMBER,
            "F",
            "drop markers whose minor allele frequency is below F (default: {default})",
        ),
    ] = 0.01
    max_missing: Annotated[
        float,
        Setting(
            MODEL,
            Kind.NUMBER,
            "F",
            "drop markers whose fraction of missing calls is above F (default: {default})",
        ),
    ] = 0.1
    min_hwe: Annotated[
        float,
        Setting(MODEL, Kind.NUMBER, "P", "drop markers whose Hardy-Weinberg p-value is below P"),
    ] = 0.0
    max_sample_missing: Annotated[
        float,
        Setting(
            MODEL, Kind.NUMBER, "F", "first drop samples whose fraction of missing calls is above F"
        ),
    ] = 1.0
    heterozygosity_sd: Annotated[
        float | None,
        Setting(
            MODEL,
            Kind.NUMBER,
            "Z",
            "first drop samples whose heterozygosity is over Z standard deviations from the mean",
        ),
    ] = None
    standardize: Annotated[
        bool | None,
        switch(
            MODEL, "penalise markers as if each had variance 1 (default: yes, except in two-graph)"
        ),
    ] = None
    shared_delta: Annotated[
        bool, switch(MODEL, "estimate one heritability for all traits, as the papers do")
    ] = False
    reml: Annotated[
        bool, switch(MODEL, "use the plain likelihood and not REML, as the papers do")
    ] = True
    tol: Annotated[
        float,
        Setting(
            MODEL, Kind.NUMBER, "TOL", "stop at this relative duality gap (default: {default})"
        ),
    ] = 1e-6
    permutations: Annotated[
        int,
        Setting(
            RESAMPLING,
            Kind.NATURAL,
            "N",
            "permutations that set the threshold, or 0 for no threshold (default: {default})",
        ),
    ] = 100
    error_rate: Annotated[
        float,
        Setting(
            RESAMPLING,
            Kind.NUMBER,
            "P",
            "the chance that pure noise passes the threshold (default: {default})",
        ),
    ] = 0.05
    rank: Annotated[
        str,
        Setting(
            RESAMPLING,
            Kind.TEXT,
            text=(
                "rank markers by the size of their effect, or by stability selection (default: "
                "{default})"
            ),
            choices=("effect", "stability"),
        ),
    ] = "effect"
    runs: Annotated[
        int,
        Setting(
            RESAMPLING, Kind.INTEGER, "N", "half-samples for $rank stability (default: {default})"
        ),
    ] = 100
    seed: Annotated[int, SEED] = 0
    jobs: Annotated[
        int,
        Setting(
            RESAMPLING, Kind.INTEGER, "N", "threads for $rank stability (default: one per core)"
        ),
    ] = -1
    save: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "save the polygenic score as .json, for later predictions",
            suffixes=saving.MODELS,
        ),
    ] = None
    weights: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "save the score's weights in the format that PLINK scores with",
            suffixes=(".txt", ".tsv", ".score"),
        ),
    ] = None
    frequencies: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "save the allele frequencies, with which PLINK fills in missing calls",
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
