"""Write a fit in the format of docs/saved-models.md. `slep.saved` reads it."""

import json
import math
from collections import Counter
from dataclasses import fields
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.coding import Coding
from slep._core.drafts import FilePath, replacing
from slep._core.features import Features, names_in
from slep._core.labels import as_labels
from slep._core.types import Array, Indices, LabelArray
from slep.losses import BY_NAME, RESERVED_NAMES, Baseline, Loss

if TYPE_CHECKING:
    from slep.solve.results import Fit

FORMAT, VERSION = "slep-model", 2
LOSSES_OF_VERSION_1 = ("squares", "huber", "logistic")
# A model with no more coefficients than this lists its unused columns too.
FEW_COEFFICIENTS = 500
# A short file can declare any size, and loading takes memory in proportion to it.
MOST_FEATURES, MOST_COEFFICIENTS, MOST_BYTES = 10_000_000, 100_000_000, 2**30
CLASS_TYPES = (
    *("text", "object", "bool", "float16", "float32", "float64"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
)
# What the fits without a duality gap have instead.
UNCERTIFIED = ("residual", "gamma", "added_ridge")

Record = dict[str, Any]


def save(fit: "Fit", path: FilePath) -> None:
    try:
        text = _laid_out(_document(fit))
        if len(text) > MOST_BYTES:
            raise ValueError(f"it takes {len(text):,} bytes, and the limit is {MOST_BYTES:,}")
    except ValueError as error:
        raise ValueError(f"the model cannot be saved: {error}") from None
    with replacing(path) as draft:
        draft.write_bytes(text.encode("ascii"))


def check_size(n: int, k: int, tables: int = 1) -> None:
    """Refuse n x k coefficients past the limits. Each table of means counts as n features."""
    if n * tables > MOST_FEATURES or n * k > MOST_COEFFICIENTS:
        each = f" with means for each of {tables:,} tasks" if tables > 1 else ""
        raise ValueError(
            f"it has {n:,} x {k:,} coefficients{each}, and the limits are {MOST_FEATURES:,} "
            f"features and {MOST_COEFFICIENTS:,} coefficients"
        )


def _laid_out(document: Record) -> str:
    """One line per entry, column, group and curve. Floats are written without loss."""
    text = json.JSONEncoder(allow_nan=False).encode
    lines = []
    for key, value in document.items():
        if key in ("columns", "groups", "baseline") and value:
            lines.append(f' "{key}": [\n  ' + ",\n  ".join(map(text, value)) + "\n ]")
        else:
            lines.append(f' "{key}": {text(value)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _document(fit: "Fit") -> Record:
    coef = fit.coef.reshape(len(fit.coef), -1)
    columns = _Columns(fit, coef)
    groups = fit.groups_among(np.flatnonzero(np.isin(columns.column_of, columns.listed)))
    loss = _loss(fit.loss)
    # The oldest version that can hold the model, so that as many readers as possible open it.
    is_version_1 = loss["name"] in LOSSES_OF_VERSION_1 and not fit.has_offset
    return {
        "format": FORMAT,
        "version": 1 if is_version_1 else VERSION,
        "loss": loss,
        "classes": None if fit.classes is None else _classes(fit.classes),
        "responses": _names(fit.response_names, "response"),
        "tasks": _names(fit.task_labels, "task"),
        "task_column": _name(fit.task_column, "column"),
        "offset": {"column": _name(fit.offset_column, "column")} if fit.has_offset else None,
        "shape": list(fit.coef.shape),
        "n_nonzero": int(np.count_nonzero(coef)),
        "intercept": np.broadcast_to(fit.intercept, coef.shape[1:]).astype(float).tolist(),
        "n_columns": len(columns.starts) - 1,
        "names": columns.naming,
        "on_missing": None if fit.coding is None else fit.coding.on_missing,
        "columns": list(map(columns.record, columns.listed.tolist())),
        "groups": None
        if fit.groups is None
        else [
            {"name": _name(label, "group"), "columns": np.unique(columns.column_of[own]).tolist()}
            for label, own in groups.items()
        ],
        "baseline": None if fit.baseline is None else _curves(fit.baseline),
        "solution": {
            "lambda": float(fit.lam),
            "objective": _finite(fit.objective),
            "gap": _finite(fit.gap),
            "converged": bool(fit.converged),
            "iterations": int(fit.iterations),
        }
        | {key: _finite(getattr(fit, key)) for key in UNCERTIFIED if hasattr(fit, key)},
    }


class _Columns:
    """The columns of the fit's data. Only the `listed` ones are written to the file."""

    def __init__(self, fit: "Fit", coef: Array) -> None:
        (n, k), self.coef, self.coding = coef.shape, coef, fit.coding
        first: Any = next(filter(None, fit.features), None)
        self.tables: list[Any] = [own or first for own in fit.features]
        self.markers = getattr(first, "markers", None)
        kinds = {type(own) for own in self.tables}
        if len(kinds) > 1 or not (self.markers or kinds <= {Features, Coding}):
            raise ValueError(
                f"its features are {' and '.join(sorted(kind.__name__ for kind in kinds))}; a file "
                "holds either the columns of tables or the markers of genotypes"
            )
        has_means = self.markers or (self.coding and self.coding.fills is not None)
        check_size(n, k, len(self.tables) if has_means else 1)
        self.starts = self.coding.starts if self.coding else np.arange(n + 1)
        self.column_of = self.coding.column_of if self.coding else np.arange(n)
        names = self.coding.columns if self.coding else first and first.names
        self.labels = [] if names_in(fit.features) is None else as_labels(names)
        self.naming = _naming(self.labels)
        self.listed = self._needed_for(np.unique(self.column_of[fit.support]))

    def _needed_for(self, used: Indices) -> Indices:
        everything = np.arange(len(self.starts) - 1)
        if self.coef.size <= FEW_COEFFICIENTS:
            return everything
        if self.markers:
            return self.tables[0].needed_for(used)
        if self.naming == "listed" and _needs_all_names(self.labels, used):
            return everything
        if self.coding is None:
            return used
        # The columns that are not one feature each fix the places of all later ones.
        return np.union1d(used, np.flatnonzero([own is not None for own in self.coding.levels]))

    def record(self, j: int) -> Record:
        own = slice(self.starts[j], self.starts[j + 1])
        name = _name(self.labels[j], "column") if self.labels else None
        record: Record = {"position": j, "name": name, "kind": "number"}
        if self.markers:
            other = self.markers.other_allele
            record |= {
                "kind": "marker",
                "chromosome": str(self.markers.chromosome[j]),
                "base_pair": _finite(self.markers.position[j]),
                "allele": str(self.markers.allele[j]),
                "other_allele": None if other is None else str(other[j]),
                "values": self._per_output([table.coding[j] for table in self.tables]),
            }
        elif self.coding:
            if (levels := self.coding.levels[j]) == ():
                return record | {"kind": "id"}
            if levels:
                unseen = [v for i, v in enumerate(levels, own.start) if i in self.coding.unseen]
                record |= {"kind": "categorical", "levels": list(levels), "unseen": unseen}
            if self.coding.fills is not None:
                record["means"] = self._per_output([table.fills[own] for table in self.tables])
        return record | {"coef": self.coef[own].tolist() if self.coef[own].any() else None}

    def _per_output(self, of_tables: list[Array]) -> list[list[float]]:
        values = np.transpose(of_tables)
        return np.broadcast_to(values, (len(values), self.coef.shape[1])).tolist()


def _naming(labels: list[Any]) -> str:
    """Where the names come from. Names that only number the columns need no list."""
    if not labels:
        return "none"
    if all(type(label) is int and label == j for j, label in enumerate(labels)):
        return "positions"
    is_counted = all(label == str(j) for j, label in enumerate(labels))
    return "positions as text" if is_counted else "listed"


def _needs_all_names(labels: list[Any], used: Indices) -> bool:
    """Whether all names are needed to decide if a frame is matched by name or by position."""
    counts = Counter(labels)
    if any(labels[j] is None or counts[labels[j]] > 1 for j in used):
        return True
    texts = set(map(str, labels))
    return all(str(j) in texts for j in range(len(labels)))


def _loss(loss: Loss) -> Record:
    name = getattr(loss, "name", "")
    if name not in RESERVED_NAMES or type(loss) is not BY_NAME[name]:
        raise ValueError(
            f"its loss {type(loss).__name__} is not one of slep's, and a model file holds no code"
        )
    return {"name": name} | {field.name: getattr(loss, field.name) for field in fields(loss)}


def _curves(baseline: Baseline) -> list[Record]:
    strata = _names(baseline.strata, "stratum") or [None] * len(baseline.tasks)
    return [
        {
            "task": task,
            "stratum": stratum,
            "times": baseline.times[first:last].tolist(),
            "log_hazards": baseline.log_hazards[first:last].tolist(),
        }
        for task, stratum, (first, last) in zip(
            baseline.tasks.tolist(), strata, pairwise(baseline.starts), strict=True
        )
    ]


def _classes(classes: LabelArray) -> Record:
    kind = {"U": "text", "T": "text"}.get(classes.dtype.kind, classes.dtype.name)
    if kind not in CLASS_TYPES:
        raise ValueError(f"its classes have the type {classes.dtype}; use text or numbers")
    return {"type": kind, "values": _names(classes, "class")}


def _names(labels: Any, of: str) -> list[Any] | None:
    return None if labels is None else [_name(label, of) for label in labels]


def _name(label: object, of: str) -> Any:
    parts = label if isinstance(label, tuple) else (label,)
    plain = [v.item() if isinstance(v, np.bool_) else v for v in as_labels(parts)]
    for part in plain:
        is_finite = isinstance(part, float) and math.isfinite(part)
        if not (is_finite or part is None or isinstance(part, str | int)):
            raise ValueError(
                f"the {of} {label!r:.60} has a name of the type {type(part).__name__}; use text, "
                "finite numbers or tuples of them"
            )
    return plain if isinstance(label, tuple) else plain[0]


def _finite(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None
