"""The jobs of the certified solver."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from slep.jobs import choices
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    FOLDS,
    HALF_SAMPLES,
    LAMBDAS,
    LEAVE_ONE_OUT,
    RESAMPLING,
    SEED,
    THREADS,
    THRESHOLD,
    File,
    switch,
)
from slep.jobs.requests.data import SAVE
from slep.jobs.requests.model import FittingJob
from slep.jobs.result import Result
from slep.jobs.settings import SHARE, Kind, Setting, at_least
from slep.jobs.wording import phrase

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_N_LAMBDAS = Setting(
    LAMBDAS, Kind.INTEGER, "N", "the number of lambdas (default: {default})", limit=at_least(1)
)


def _min_ratio(default: str) -> Setting:
    text = f"the smallest lambda, as a fraction of lambda_max (default: {default})"
    return Setting(LAMBDAS, Kind.NUMBER, "R", text, limit=SHARE)


@dataclass(frozen=True, repr=False, kw_only=True)
class FitJob(FittingJob):
    """Fit a model at one lambda, as `slep fit` does. The result's value is the `Fit`."""

    ratio: Annotated[
        float,
        Setting(
            LAMBDAS,
            Kind.NUMBER,
            "R",
            "lambda as a fraction of lambda_max (default: {default})",
            limit=at_least(0),
        ),
    ] = 0.1
    lam: Annotated[
        float | None,
        Setting(
            LAMBDAS,
            Kind.NUMBER,
            "L",
            "lambda itself, instead of $ratio",
            limit=at_least(0),
            alias="lambda",
        ),
    ] = None
    save: Annotated[File | None, SAVE] = None

    @property
    def grid(self) -> dict[str, object]:
        is_share = self.lam is None
        return {"lambdas": (self.ratio if is_share else self.lam,), "relative": is_share}

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.fit import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class GridJob(FittingJob):
    """A job that fits its model at many values of lambda."""

    n_lambdas: Annotated[int, _N_LAMBDAS] = 100
    min_ratio: Annotated[float | None, _min_ratio("{default}")] = 0.01
    lambdas: Annotated[
        "ArrayLike",
        Setting(
            LAMBDAS,
            Kind.NUMBER,
            "L",
            "use exactly these lambdas instead",
            many=True,
            limit=at_least(0),
        ),
    ] = ()
    relative: Annotated[bool, switch(LAMBDAS, "take $lambdas as fractions of lambda_max")] = False

    @property
    def grid(self) -> dict[str, object]:
        grid = {name: getattr(self, name) for name in ("n_lambdas", "min_ratio", "relative")}
        return grid | {"lambdas": self.lambdas or None}


@dataclass(frozen=True, repr=False, kw_only=True)
class PathJob(GridJob):
    """Fit a model at many values of lambda, as `slep path` does.

    The result's value is the `Path`, or with `choose` a `CriterionCurve`.
    """

    min_ratio: Annotated[
        float | None, _min_ratio("0.01; with $choose, lower if the criterion still improves")
    ] = None
    max_features: Annotated[
        int | None,
        Setting(LAMBDAS, Kind.INTEGER, "N", "stop once more than N features are selected"),
    ] = None
    choose: Annotated[
        str | None,
        Setting(
            LAMBDAS,
            Kind.TEXT,
            text="choose one model by BIC, or by the extended BIC, which also suits many features",
            choices=("bic", "ebic"),
        ),
    ] = None
    save: Annotated[File | None, SAVE] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.save and not self.choose:
            raise ValueError(phrase("$save needs one model; give $choose ebic, or cross-validate"))

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.path import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class ResamplingJob(GridJob):
    """A job that fits its model to many subsets of the samples."""

    subjects: Annotated[
        str | None,
        Setting(
            RESAMPLING,
            Kind.NAME,
            "NAME",
            "a label per sample; samples with the same label are never split up",
        ),
    ] = None
    balanced: Annotated[bool, switch(RESAMPLING, "give every class the same total weight")] = False
    seed: Annotated[int, SEED] = 0
    jobs: Annotated[int, THREADS] = -1


@dataclass(frozen=True, repr=False, kw_only=True)
class CrossValidationJob(ResamplingJob):
    """Choose lambda by cross-validation, as `slep cv` does.

    The result's value is the `CrossValidation`.
    """

    min_ratio: Annotated[float | None, _min_ratio("0.01, or lower if the score still improves")] = (
        None
    )
    folds: Annotated[int, FOLDS] = 10
    leave_one_out: Annotated[bool, LEAVE_ONE_OUT] = False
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
            text=(
                "choose the model with the best score (default), or the sparsest model within one "
                "standard error of it"
            ),
            choices=("best", "one-se"),
        ),
    ] = "best"
    save: Annotated[File | None, SAVE] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.cv import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class StabilityJob(ResamplingJob):
    """Choose features by stability selection, as `slep stability` does.

    The result's value is the `Stability`.
    """

    n_lambdas: Annotated[int, _N_LAMBDAS] = 20
    min_ratio: Annotated[float | None, _min_ratio("where permuted responses begin to select")] = (
        None
    )
    runs: Annotated[int, HALF_SAMPLES] = 100
    threshold: Annotated[float, THRESHOLD] = 0.6
    score: Annotated[
        str,
        Setting(
            RESAMPLING,
            Kind.TEXT,
            text=(
                "score a feature by the max or the mean of its frequencies along the path "
                "(default: {default})"
            ),
            choices=("max", "mean"),
        ),
    ] = "max"
    max_features: Annotated[
        int | None,
        Setting(
            RESAMPLING, Kind.INTEGER, "N", "stop each path before more than N features have entered"
        ),
    ] = None
    false_positives: Annotated[
        float | None,
        Setting(
            RESAMPLING,
            Kind.NUMBER,
            "E",
            "stop each path so that at most E false selections are expected",
        ),
    ] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.stability import work

        return work(self, monitor)
