"""The jobs of the certified solver."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Annotated

from slep.jobs import choices, saving
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    DATA,
    LAMBDAS,
    MODEL,
    OUTPUTS,
    RESAMPLING,
    SOURCE,
    File,
    Names,
    Source,
    names,
    switch,
)
from slep.jobs.requests.data import EVENT, DataJob
from slep.jobs.result import Result
from slep.jobs.settings import Kind, Setting
from slep.jobs.wording import phrase

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from slep.files import Table

_N_LAMBDAS = Setting(LAMBDAS, Kind.INTEGER, "N", "how many (default: {default})")
_SAVE = Setting(
    OUTPUTS,
    Kind.OUTPUT,
    "FILE",
    "the chosen model as .json, to predict with",
    suffixes=saving.MODELS,
)


def _min_ratio(default: str) -> Setting:
    text = f"the least, as a share of lambda_max (default: {default})"
    return Setting(LAMBDAS, Kind.NUMBER, "R", text)


@dataclass(frozen=True, repr=False)
class FittingJob(DataJob):
    """A job of the certified solver: a loss and a penalty, at many values of lambda."""

    data: Annotated[Source, SOURCE]
    _: KW_ONLY
    weights: Annotated[str | None, Setting(DATA, Kind.NAME, "NAME", "a weight per sample")] = None
    offset: Annotated[
        str | None,
        Setting(DATA, Kind.NAME, "NAME", "a known term of each sample's linear predictor"),
    ] = None
    exposure: Annotated[
        str | None,
        Setting(DATA, Kind.NAME, "NAME", "for poisson, the time or population at risk"),
    ] = None
    event: Annotated[Names, EVENT] = ()
    strata: Annotated[
        str | None,
        Setting(DATA, Kind.NAME, "NAME", "for cox, a label per sample; each gets its own baseline"),
    ] = None
    categorical: Annotated[
        Names, names(DATA, "features whose numbers are codes of categories; words need no flag")
    ] = ()
    on_missing: Annotated[
        str,
        Setting(
            DATA,
            Kind.TEXT,
            text="at a missing value: stop (default), leave its sample out, or fill in the mean",
            choices=("error", "drop", "impute"),
        ),
    ] = "error"
    loss: Annotated[
        str | None,
        Setting(
            MODEL,
            Kind.TEXT,
            "KIND",
            "one of those below (default: logistic for two classes, multinomial for more, else "
            "squares). cox takes $response TIME STATUS",
            choices=choices.loss_names,
            about=choices.about_losses,
        ),
    ] = None
    penalty: Annotated[
        str,
        Setting(
            MODEL,
            Kind.TEXT,
            "KIND",
            "one of those below (default: {default})",
            choices=tuple(choices.PENALTIES),
            about=choices.about_penalties,
        ),
    ] = "l1"
    groups: Annotated[
        "File | int | Table | ArrayLike | None",
        Setting(
            MODEL,
            Kind.INPUT,
            "SOURCE",
            "a table with rows of feature, group and optionally weight; a .gmt file of gene sets; "
            "a variable of DATA with a label per feature; or a number, for blocks of so many",
            loaded=lambda: (object,),  # IndexSets judges them
        ),
    ] = None
    mask: Annotated[
        "File | ArrayLike | None",
        Setting(
            MODEL,
            Kind.INPUT,
            "SOURCE",
            "for fused and tree, a file or variable with 1 at each pixel or voxel in use",
            loaded=lambda: (object,),
        ),
    ] = None
    graph: Annotated[
        "File | ArrayLike | None",
        Setting(
            MODEL,
            Kind.INPUT,
            "SOURCE",
            "for fused, a file or variable with an adjacency matrix, or two features per row",
            loaded=lambda: (object,),
        ),
    ] = None
    unpenalized: Annotated[
        Names, names(MODEL, "features that are always in the model, such as age and sex")
    ] = ()
    parameters: Annotated[
        Mapping[str, float], Setting(MODEL, Kind.PAIRS, members=choices.parameters)
    ] = field(default_factory=dict)
    relax: Annotated[
        bool, switch(MODEL, "refit the features of each model without the penalty")
    ] = False
    ridge: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "R", "its weight, as in the elastic net")
    ] = 0.0
    standardize: Annotated[
        bool | None,
        switch(
            MODEL, "penalise features as if of unit variance (default: yes, but for $penalty fused)"
        ),
    ] = None
    nonnegative: Annotated[bool, switch(MODEL, "keep the coefficients at or above 0")] = False
    intercept: Annotated[bool, switch(MODEL, "fit no intercept")] = True
    tol: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "TOL", "the relative duality gap (default: {default})")
    ] = 1e-6
    n_lambdas: Annotated[int, _N_LAMBDAS] = 100
    min_ratio: Annotated[float | None, _min_ratio("{default}")] = 0.01
    lambdas: Annotated[
        "ArrayLike", Setting(LAMBDAS, Kind.NUMBER, "L", "these values instead", many=True)
    ] = ()
    relative: Annotated[bool, switch(LAMBDAS, "take $lambdas as shares of lambda_max")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if choices.are_gene_sets(self.groups) and self.penalty not in choices.NEEDS["groups"][1]:
            raise ValueError(phrase("to choose among gene sets, give $penalty latent-group"))
        given = [name for name in choices.NEEDS if not choices.is_unset(getattr(self, name))]
        choices.check_use(self.penalty, self.loss, [*given, *self.parameters])
        for first, second in ("offset", "exposure"), ("groups", "mask"), ("mask", "graph"):
            if getattr(self, first) is not None and second in given:
                raise ValueError(phrase(f"${first} and ${second} do the same job; give one"))


@dataclass(frozen=True, repr=False, kw_only=True)
class PathJob(FittingJob):
    """Fit a model at many values of lambda. `value` is the Path, or a CriterionCurve."""

    min_ratio: Annotated[float | None, _min_ratio("0.01, or on until $choose turns")] = None
    max_features: Annotated[
        int | None, Setting(LAMBDAS, Kind.INTEGER, "N", "stop once more are in use")
    ] = None
    choose: Annotated[
        str | None,
        Setting(
            LAMBDAS,
            Kind.TEXT,
            text="one model, by BIC or by the extended BIC, which also suits many features",
            choices=("bic", "ebic"),
        ),
    ] = None
    save: Annotated[File | None, _SAVE] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.save and not self.choose:
            raise ValueError(phrase("$save needs one model; give $choose ebic, or cross-validate"))

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.path import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class ResamplingJob(FittingJob):
    """A job that fits its model to many subsets of the samples."""

    subjects: Annotated[
        str | None,
        Setting(
            RESAMPLING, Kind.NAME, "NAME", "a label per sample; those that share one stay together"
        ),
    ] = None
    balanced: Annotated[bool, switch(RESAMPLING, "weigh the classes alike")] = False
    seed: Annotated[
        int, Setting(RESAMPLING, Kind.NATURAL, "N", "of the random draws (default: {default})")
    ] = 0
    jobs: Annotated[
        int, Setting(RESAMPLING, Kind.INTEGER, "N", "threads (default: one per core)")
    ] = -1


@dataclass(frozen=True, repr=False, kw_only=True)
class CrossValidationJob(ResamplingJob):
    """Choose lambda by cross-validation. `value` is the CrossValidation."""

    min_ratio: Annotated[float | None, _min_ratio("0.01, and on until the score turns")] = None
    folds: Annotated[int, Setting(RESAMPLING, Kind.INTEGER, "K", "(default: {default})")] = 10
    scoring: Annotated[
        str | None,
        Setting(
            RESAMPLING,
            Kind.TEXT,
            "SCORE",
            choices.score_help,
            offers=choices.score_names,
        ),
    ] = None
    rule: Annotated[
        str,
        Setting(
            RESAMPLING,
            Kind.TEXT,
            text="the best score (default), or the sparsest model within one standard error of it",
            choices=("best", "one-se"),
        ),
    ] = "best"
    save: Annotated[File | None, _SAVE] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.cv import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class StabilityJob(ResamplingJob):
    """Find the features that random halves of the samples agree on. `value` is the Stability."""

    n_lambdas: Annotated[int, _N_LAMBDAS] = 20
    min_ratio: Annotated[float | None, _min_ratio("where permuted responses begin to select")] = (
        None
    )
    runs: Annotated[
        int, Setting(RESAMPLING, Kind.INTEGER, "N", "half-samples (default: {default})")
    ] = 100
    threshold: Annotated[
        float, Setting(RESAMPLING, Kind.NUMBER, "T", "to be selected (default: {default})")
    ] = 0.6
    score: Annotated[
        str,
        Setting(
            RESAMPLING,
            Kind.TEXT,
            text="of a feature's frequencies along the path (default: {default})",
            choices=("max", "mean"),
        ),
    ] = "max"
    max_features: Annotated[
        int | None, Setting(RESAMPLING, Kind.INTEGER, "N", "cut each path before more have entered")
    ] = None
    false_positives: Annotated[
        float | None, Setting(RESAMPLING, Kind.NUMBER, "E", "cut it so that at most E are expected")
    ] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.stability import work

        return work(self, monitor)
