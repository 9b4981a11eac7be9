"""The fields that describe a model of the certified solver."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, MISSING, dataclass, field, replace
from typing import TYPE_CHECKING, Annotated

from slep.jobs import choices
from slep.jobs.requests.base import (
    DATA,
    MODEL,
    SOURCE,
    File,
    Names,
    Source,
    names,
    switch,
)
from slep.jobs.requests.data import EVENT, DataJob
from slep.jobs.settings import POSITIVE, Kind, Setting, at_least
from slep.jobs.wording import phrase

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from slep.files import Table


@dataclass(frozen=True, repr=False)
class FittingJob(DataJob):
    """A job of the certified solver: a loss and a penalty."""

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
        Setting(
            DATA,
            Kind.NAME,
            "NAME",
            "for cox, a stratum label per sample; each stratum gets its own baseline hazard",
        ),
    ] = None
    categorical: Annotated[
        Names,
        names(DATA, "features whose numbers are codes of categories; text is always categorical"),
    ] = ()
    on_missing: Annotated[
        str,
        Setting(
            DATA,
            Kind.TEXT,
            text=(
                "at a missing value: stop with an error (default), drop the sample, or impute the "
                "mean"
            ),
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
            "the groups of features: a table with the columns feature, group and optionally "
            "weight; a .gmt file of gene sets; a variable of DATA with a label per feature; or a "
            "number N, for blocks of N consecutive features",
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
            "for fused, a file or variable with an adjacency matrix, or with one edge (two "
            "features) per row",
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
        float,
        Setting(
            MODEL,
            Kind.NUMBER,
            "R",
            "the weight of a ridge term, as in the elastic net",
            limit=at_least(0),
        ),
    ] = 0.0
    standardize: Annotated[
        bool | None,
        switch(
            MODEL,
            "penalise features as if each had variance 1 (default: yes, except with $penalty "
            "fused)",
        ),
    ] = None
    nonnegative: Annotated[bool, switch(MODEL, "keep the coefficients at or above 0")] = False
    intercept: Annotated[bool, switch(MODEL, "fit no intercept")] = True
    tol: Annotated[
        float,
        Setting(
            MODEL,
            Kind.NUMBER,
            "TOL",
            "stop at this relative duality gap (default: {default})",
            limit=POSITIVE,
        ),
    ] = 1e-6

    def __post_init__(self) -> None:
        super().__post_init__()
        if choices.are_gene_sets(self.groups) and self.penalty not in choices.OF_GROUPS:
            raise ValueError(phrase("to choose among gene sets, give $penalty latent-group"))
        given = [name for name in choices.CONDITIONAL if not choices.is_unset(getattr(self, name))]
        choices.check_use([*given, *self.parameters], vars(self))
        for first, second in ("offset", "exposure"), ("groups", "mask"), ("mask", "graph"):
            if getattr(self, first) is not None and second in given:
                raise ValueError(phrase(f"${first} and ${second} do the same job; give one"))

    @property
    @abstractmethod
    def grid(self) -> dict[str, object]:
        """The keywords of slep.path that give its lambdas."""

    @classmethod
    def settings_for(cls, values: Mapping[str, object]) -> list[Setting]:
        values = {"penalty": cls.penalty, "loss": cls.loss, **values}
        settings = []
        for setting in cls.settings():
            if setting.name == "groups" and choices.needs_groups(values):
                settings.append(replace(setting, default=MISSING))
            elif choices.has_effect(setting.name, values):
                settings.append(setting)
        return settings
