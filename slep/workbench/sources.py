"""An open file: its variables, and the settings that it suggests."""

import os
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from slep import jobs
from slep._core import cells
from slep._core.display import counted
from slep._core.sparse import is_sparse
from slep.files import Table, from_tables, read_gmt, read_table, read_variables
from slep.files.columns import IF_MISSING
from slep.files.formats import format_of
from slep.files.mat_objects import TABLE
from slep.files.variables import is_matrix
from slep.jobs.monitor import Monitor
from slep.jobs.requests.solver import OPTS

_RESPONSES = ("y", "response", "outcome", "target", "label", "labels", "class", "diagnosis")
_NAMES = ("feature_names", "featureNames", "names")


class Role(Enum):
    DATA = auto()
    GENOTYPES = auto()
    GENE_SETS = auto()
    MODEL = auto()


@dataclass(eq=False)
class Variable:
    """Its `value` is an array, a Table, or a dict of columns; or what else a .mat file holds."""

    size: str
    kind: str
    value: Any


@dataclass(eq=False)
class Source:
    """Jobs read the file itself, as the copied code does. The variables are only to look at.

    Attributes:
        paths: The file. A run has one for its variables, and may have one for its model.
        layout: The settings with which a table was read.
        suggested: The texts with which a form starts.
        stored: The settings that the file itself holds, each as a short text.
        features: The names of the features, as far as the file gives them.
    """

    label: str
    paths: dict[Role, str]
    variables: dict[str, Variable]
    table: Table | None = None
    layout: dict[str, object] = field(default_factory=dict)
    suggested: dict[str, str] = field(default_factory=dict)
    stored: dict[str, str] = field(default_factory=dict)
    features: list[str] = field(default_factory=list)
    warnings: tuple[str, ...] = ()

    @property
    def has_samples(self) -> bool:
        """Unlike a table of groups, or a file that has only a mask or options."""
        if self.table is not None:
            return not ("feature" in self.table and "group" in self.table)
        return bool(self.suggested or self.variables.keys() & {"A", "X", "S"})

    @property
    def names(self) -> list[str]:
        """The names of the file's columns, or else of its variables."""
        return list(self.variables) if self.table is None else self.table.names


def read(job: jobs.InfoJob, monitor: Monitor) -> Source:
    path = str(job.data)
    label, suffix = os.path.basename(path), os.path.splitext(path)[1].lower()
    monitor.report(f"reading {label}")
    if suffix in (".bed", ".bim", ".pgen", ".pvar", ".json", ".gmt"):
        role, variable = _other_than_data(path, suffix)
        return Source(label, {role: path}, {label: variable})
    found = jobs.run(job, cancel=monitor.cancel)
    source = Source(label, {Role.DATA: path}, {}, warnings=found.warnings)
    source.layout = job.layout | {"transpose": job.transpose or None}
    if isinstance(found.value, Table):
        source.table, source.features = found.value, found.value.names
        source.variables = {label: described(found.value)}
        source.suggested = _suggested_for(found.value)
        return source
    values = found.value
    if format_of(path) != "libsvm":
        tables = [name for name, variable in values.items() if variable.kind == TABLE]
        values = read_variables(path, [name for name in values if name not in tables])
        values |= {name: read_table(path, sheet=name) for name in tables}
    source.variables = {name: described(value) for name, value in values.items()}
    _survey(source, values)
    return source


def _other_than_data(path: str, suffix: str) -> tuple[Role, Variable]:
    if suffix == ".gmt":
        sets = read_gmt(path)
        columns = {"set": list(sets), "members": [" ".join(genes) for genes in sets.values()]}
        return Role.GENE_SETS, Variable(counted(len(sets), "set"), "gene sets", _arrays(columns))
    if suffix == ".json":
        from slep.saved import load

        return Role.MODEL, model_variable(load(path))
    from slep.genetics import read_plink

    genotypes = read_plink(path)
    markers = {
        name: getattr(genotypes.markers, name) for name in ("name", "chromosome", "position")
    }
    return Role.GENOTYPES, Variable(_size(genotypes.shape), "genotypes", _arrays(markers))


def model_variable(fit: Any) -> Variable:
    from slep.jobs.tables import largest_first

    names, k = fit.feature_names, fit.coef[0].size
    names = np.arange(1, len(fit.coef) + 1) if names is None else names
    headers = ["coefficient"] if k == 1 else [f"coefficient {name}" for name in fit.output_labels]
    return Variable(_size(fit.coef.shape), "model", largest_first(names, fit.coef, headers))


def _arrays(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(column, object) for name, column in columns.items()}


def _size(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{side:,}" for side in shape) or "1"


def described(value: Any) -> Variable:
    if isinstance(value, Table):
        return Variable(_size((len(value), len(value.names))), "table", value)
    if is_sparse(value):
        return Variable(_size(value.shape), "sparse", value.tocsc())
    if is_matrix(value):
        other = "text" if value.dtype.kind in "SU" else value.dtype.name
        return Variable(
            _size(value.shape), "dense" if value.dtype.kind in "fiubc" else other, value
        )
    if isinstance(value, dict):
        return Variable(counted(len(value), "field"), "struct", value)
    if isinstance(value, list):
        is_text = all(isinstance(entry, str) for entry in value)
        return Variable(_size((len(value),)), "text" if is_text else "cell", value)
    return Variable("1", "unreadable" if value is None else "text", value)


def brief(value: Any) -> str:
    """A number or a text itself, a few numbers, or else the size."""
    if isinstance(value, np.ndarray) and value.size <= 4 and value.dtype.kind in "fiub":
        return " ".join(f"{entry:g}" for entry in value.ravel().tolist())
    return value if isinstance(value, str) else "{0.size} {0.kind}".format(described(value))


def _likely_response(names: list[str]) -> str | None:
    """As in a job, y comes before Y if a file has both."""
    spelt = {spelling(name): name for spelling in (cells.folded, str) for name in names}
    return next((spelt[name] for name in _RESPONSES if name in spelt), None)


def _suggested_for(table: Table) -> dict[str, str]:
    """The column with a response's name, or else the last; and "impute" if values are missing."""
    identifiers = table.identifiers()
    idle = {*identifiers, *table.remarks(identifiers)}
    others = [name for j, name in enumerate(table.names) if j not in idle]
    if len(others) < 2:
        return {}
    suggested = {"response": _likely_response(others) or others[-1]}
    try:
        y = from_tables.data_in(table, [suggested["response"]], [], [], True, []).y
    except ValueError as error:  # any other fault is reported by the run
        is_gap = IF_MISSING in getattr(error.args[0], "remedy", "")
        return suggested | ({"on_missing": "impute"} if is_gap else {})
    return suggested | _solver_for(y)


def _solver_for(y: Any) -> dict[str, str]:
    is_plain = isinstance(y, np.ndarray) and y.dtype != object
    return {"solver": "LogisticR"} if is_plain and len(np.unique(y)) == 2 else {}


def _survey(source: Source, values: dict[str, Any]) -> None:
    """Find the features, the response and a solver's arguments among the variables."""
    from slep.jobs.solver_options import LEVELS

    arrays = {name: value for name, value in values.items() if is_matrix(value) and value.ndim}
    named = [name for name in values if name.upper() in ("A", "X")]
    features = min(named, default=max(arrays, key=lambda n: np.prod(arrays[n].shape), default=None))
    rows = arrays[features].shape[0] if features in arrays else None
    vectors = (name for name, v in arrays.items() if v.size == rows and name != features)
    if features and (response := _likely_response(list(values)) or next(vectors, None)):
        source.suggested = {"features": features, "response": response}
        y = values[response]
        source.suggested |= _solver_for(y) | ({"groups": "groups"} if "groups" in values else {})
        if isinstance(values[features], list):
            source.stored[f"{OPTS}ind"] = "the cells"
        has_several = response in arrays and y.ndim > 1 and min(y.shape) > 1
        if isinstance(values[features], list) or has_several:
            source.stored["groups"] = "each feature"
    for name in values.keys() & _NAMES:
        if source.variables[name].kind == "text":
            source.features = list(map(str, np.ravel(values[name])))
    if levels := [brief(values[name]) for name in LEVELS if name in values]:
        source.stored["z"] = " ".join(levels)
    for opts in (values.get("opts"), values.get("opt")):
        if isinstance(opts, dict):
            source.stored |= {OPTS + name: brief(value) for name, value in opts.items()}
