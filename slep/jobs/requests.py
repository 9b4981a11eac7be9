"""The jobs. Each field is declared here once, with its default, its choices and its help.

Help must be quick, so the module that does a job's work is imported only when the job runs.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from slep._core.names import SOLVERS
from slep.jobs import choices, saving
from slep.jobs.monitor import Monitor
from slep.jobs.result import Result
from slep.jobs.settings import Job, Kind, Section, Setting

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from slep.files import Data, Table

File: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "File | Table | Data"
Names: TypeAlias = str | int | Sequence[str | int]

MAIN, DATA, COLUMNS, SOLVER, MODEL, LAMBDAS, RESAMPLING, OUTPUTS, TABLES = Section


def _of_files(*names: str) -> Callable[[], tuple[type, ...]]:
    return lambda: tuple(getattr(import_module("slep.files"), name) for name in names)


_DATA = Setting(
    MAIN,
    Kind.INPUT,
    "DATA",
    "a file: .mat, .npy, .npz, .csv, .tsv, .xlsx or LIBSVM",
    loaded=_of_files("Table", "Data"),
)
_N_LAMBDAS = Setting(LAMBDAS, Kind.INTEGER, "N", "how many (default: {default})")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def _names(section: Section, text: str) -> Setting:
    return Setting(section, Kind.NAME, "NAME", text, many=True)


def _switch(section: Section, text: str) -> Setting:
    return Setting(section, Kind.SWITCH, text=text)


def _min_ratio(default: str) -> Setting:
    text = f"the least, as a share of lambda_max (default: {default})"
    return Setting(LAMBDAS, Kind.NUMBER, "R", text)


def _separator(text: str) -> str:
    return _SEPARATORS.get(text, text)


def _solver(text: str) -> str:
    from difflib import get_close_matches

    spelling = {name.lower(): name for name in SOLVERS}
    if text.lower() not in spelling:
        near = [spelling[name] for name in get_close_matches(text.lower(), spelling)]
        raise ValueError(f"{text!r} is no solver; try {', '.join(near or ['LeastR'])}")
    return spelling[text.lower()]


@dataclass(frozen=True, repr=False, kw_only=True)
class ReadingJob(Job):
    """A job that may read a table."""

    header: Annotated[
        int | None, Setting(TABLES, Kind.INTEGER, "ROW", "the row of the names, or 0 for none")
    ] = None
    separator: Annotated[
        str | None, Setting(TABLES, Kind.TEXT, "CHAR", "a character, tab or space", read=_separator)
    ] = None
    decimal: Annotated[
        str | None,
        Setting(TABLES, Kind.TEXT, "MARK", "the decimal mark: . or ,", choices=(".", ",")),
    ] = None
    encoding: Annotated[
        str | None, Setting(TABLES, Kind.TEXT, "CODE", "such as cp1252 or utf-16 (default: UTF-8)")
    ] = None
    sheet: Annotated[str | None, Setting(TABLES, Kind.TEXT, "NAME", "the sheet of a workbook")] = (
        None
    )

    @property
    def layout(self) -> dict[str, Any]:
        """The keywords of slep.files.read_table."""
        return {entry.name: getattr(self, entry.name) for entry in fields(ReadingJob)}


@dataclass(frozen=True, repr=False, kw_only=True)
class SavingJob(ReadingJob):
    """A job that also writes files."""

    out: Annotated[
        File | Sequence[File],
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            ".mat, .csv or .tsv; repeatable",
            many=True,
            suffixes=saving.VARIABLES + saving.TABLES,
        ),
    ] = ()
    plot: Annotated[
        File | None,
        Setting(
            OUTPUTS,
            Kind.OUTPUT,
            "FILE",
            "the figure, as .png, .svg or .pdf",
            suffixes=saving.PICTURES,
        ),
    ] = None
    report: Annotated[
        File | None,
        Setting(
            OUTPUTS, Kind.OUTPUT, "FILE", "one self-contained .html page", suffixes=saving.PAGES
        ),
    ] = None


@dataclass(frozen=True, repr=False, kw_only=True)
class DataJob(SavingJob):
    """A job on features and a response."""

    response: Annotated[
        Names, _names(DATA, "what to predict; several give a multi-task fit (default: y)")
    ] = ()
    response_file: Annotated[
        File | None, Setting(DATA, Kind.INPUT, "FILE", "where that is, if not in DATA")
    ] = None
    features: Annotated[
        Names, _names(DATA, "what to predict from (default: A or X, or the other columns)")
    ] = ()
    ignore: Annotated[
        Names, _names(DATA, "columns to leave out; one of sample IDs is left out unasked")
    ] = ()
    tasks: Annotated[
        str | None, Setting(DATA, Kind.NAME, "NAME", "a label per sample; each gets its own model")
    ] = None


@dataclass(frozen=True, repr=False)
class SolverJob(DataJob):
    """Run one of SLEP's solvers. `value` has its outputs under SLEP's names, in MATLAB's shapes."""

    solver: Annotated[
        str,
        Setting(
            MAIN, Kind.TEXT, "SOLVER", "one of SLEP's solvers", offers=lambda: SOLVERS, read=_solver
        ),
    ]
    data: Annotated["Source | None", _DATA] = None
    _: KW_ONLY
    z: Annotated[
        "str | ArrayLike",
        Setting(
            SOLVER,
            Kind.VALUE,
            "VALUE",
            "the weight or weights of the penalty",
            many=True,
            alias="lambda",
        ),
    ] = ()
    opt: Annotated[
        Mapping[str, object], Setting(SOLVER, Kind.PAIRS, "NAME=VALUE", "fields of opts")
    ] = field(default_factory=dict)
    opts: Annotated[
        File | Mapping[str, object] | None,
        Setting(
            SOLVER, Kind.INPUT, "FILE", "a .mat file with a struct opts", loaded=lambda: (Mapping,)
        ),
    ] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.solver import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False)
class FittingJob(DataJob):
    """A job of the certified solver: a loss and a penalty, at many values of lambda."""

    data: Annotated[Source, _DATA]
    _: KW_ONLY
    weights: Annotated[str | None, Setting(DATA, Kind.NAME, "NAME", "a weight per sample")] = None
    loss: Annotated[
        str | None,
        Setting(
            MODEL,
            Kind.TEXT,
            text="(default: logistic if the response is words or has two values, else squares)",
            choices=choices.loss_names,
        ),
    ] = None
    penalty: Annotated[
        str,
        Setting(
            MODEL,
            Kind.TEXT,
            "KIND",
            "{choices} (default: {default}, the lasso)",
            choices=tuple(choices.PENALTIES),
        ),
    ] = "l1"
    groups: Annotated[
        "File | int | Table | ArrayLike | None",
        Setting(
            MODEL,
            Kind.INPUT,
            "SOURCE",
            "a table with rows of feature, group and optionally weight; a variable of DATA with "
            "a label per feature; or a number, for blocks of so many features",
            loaded=lambda: (object,),  # IndexSets judges them
        ),
    ] = None
    parameters: Annotated[
        Mapping[str, float], Setting(MODEL, Kind.PAIRS, members=choices.parameters)
    ] = field(default_factory=dict)
    ridge: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "R", "its weight, as in the elastic net")
    ] = 0.0
    standardize: Annotated[
        bool | None,
        _switch(
            MODEL, "penalise features as if of unit variance (default: yes, but for $penalty fused)"
        ),
    ] = None
    nonnegative: Annotated[bool, _switch(MODEL, "keep the coefficients at or above 0")] = False
    intercept: Annotated[bool, _switch(MODEL, "fit no intercept")] = True
    tol: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "TOL", "the relative duality gap (default: {default})")
    ] = 1e-6
    n_lambdas: Annotated[int, _N_LAMBDAS] = 100
    min_ratio: Annotated[float | None, _min_ratio("{default}")] = 0.01
    lambdas: Annotated[
        "ArrayLike", Setting(LAMBDAS, Kind.NUMBER, "L", "these values instead", many=True)
    ] = ()
    relative: Annotated[bool, _switch(LAMBDAS, "take $lambdas as shares of lambda_max")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        choices.check_use(self.penalty, self.loss, self.parameters, self.groups is not None)


@dataclass(frozen=True, repr=False, kw_only=True)
class PathJob(FittingJob):
    """Fit a model at many values of lambda. `value` is the Path."""

    max_features: Annotated[
        int | None, Setting(LAMBDAS, Kind.INTEGER, "N", "stop once more are in use")
    ] = None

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
    balanced: Annotated[bool, _switch(RESAMPLING, "weigh both classes alike")] = False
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
            loaded=_of_files("Table"),
        ),
    ]
    _: KW_ONLY
    traits: Annotated[Names, _names(COLUMNS, "(default: all that have no other role)")] = ()
    covariates: Annotated[Names, _names(COLUMNS, "adjusted for, and never penalised")] = ()
    id: Annotated[Names, _names(COLUMNS, "that of IDs, or those of family and individual")] = ()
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
        _switch(
            MODEL, "penalise markers as if of unit variance (default: yes, except in two-graph)"
        ),
    ] = None
    shared_delta: Annotated[
        bool, _switch(MODEL, "one heritability for all traits, as published")
    ] = False
    reml: Annotated[bool, _switch(MODEL, "the plain likelihood, as published")] = True
    tol: Annotated[
        float, Setting(MODEL, Kind.NUMBER, "TOL", "the relative duality gap ({default})")
    ] = 1e-6

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.associate import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False)
class InfoJob(ReadingJob):
    """List what a data file holds. `value` is its Table, or its variables by name."""

    data: Annotated[Source, _DATA]
    _: KW_ONLY
    top: Annotated[int, Setting(MAIN, Kind.NATURAL, "N", "lines to print (default: {default})")] = (
        100
    )

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.info import work

        return work(self, monitor)


@dataclass(frozen=True, repr=False)
class DemoJob(Job):
    """Fit LogisticR to the breast cancer data that ships with slep. `value` is what it returns."""

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.demo import work

        return work(self, monitor)
