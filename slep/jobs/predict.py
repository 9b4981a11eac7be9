"""The work of a PredictJob."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.display import counted
from slep._core.labels import is_numbering
from slep._core.levels import MISSING, as_level
from slep._core.offsets import check_offset
from slep._core.types import Array, Indices
from slep._core.warnings import warn_caller
from slep.files.messages import listed
from slep.jobs import new_survival, predictions
from slep.jobs.inputs import blanked
from slep.jobs.monitor import Monitor
from slep.jobs.new_samples import IF_MISSING, Samples, level_places
from slep.jobs.offsets import exposure_in, logarithm
from slep.jobs.requests.prediction import PredictJob
from slep.jobs.result import Columns, Facts, Result
from slep.jobs.scoring import scores_of
from slep.jobs.sources import name_of
from slep.jobs.tables import joined
from slep.jobs.wording import phrase
from slep.saved import load
from slep.solve import Fit

_GENOTYPES = (".bed", ".bim", ".fam", ".pgen", ".pvar", ".psam", ".vcf", ".vcf.gz", ".bcf")


def work(job: PredictJob, monitor: Monitor) -> Result:
    fit = job.model if isinstance(job.model, Fit) else load(job.model)
    if isinstance(job.data, str) and _is_plink(job.data, fit):
        from slep.jobs import polygenic

        return polygenic.work(job, fit, job.data, monitor)
    if job.phenotypes is not None:
        raise ValueError(phrase("$phenotypes is for PLINK files; other data has its own response"))
    fit, coding = _with_columns(fit)
    for name in ("times", "event"):
        if getattr(job, name) and fit.baseline is None:
            fault = f"${name} is for a model of the cox loss, but this one has the {{}} loss"
            raise ValueError(phrase(fault, fit.loss.name))
    wanted = np.unique(coding.column_of[fit.support])
    monitor.report(f"reading {name_of(job.data)}")
    samples = Samples(job, fit, coding, wanted)
    m, tasks = len(samples.A), _tasks(samples, fit, coding)
    is_needed = _needed(fit, coding, wanted, tasks)
    _check_levels(samples, coding, wanted, is_needed)
    is_gap = samples.A.isna().to_numpy(bool) & is_needed
    is_kept = np.ones(m, bool) if tasks is None else tasks != MISSING
    if coding.on_missing == "drop":
        is_kept &= ~is_gap.any(axis=1)
    elif coding.on_missing == "error" and is_gap.any():
        i, k = np.argwhere(is_gap)[0].tolist()
        samples.refuse(i, k, "has no value, but the model needs one", IF_MISSING)
    offset = _offset(fit, samples, coding)
    is_kept &= ~np.isnan(offset).reshape(m, -1).any(axis=1)
    scores = _scores(fit, samples.A, tasks, is_kept)
    scores = (scores.T + np.nan_to_num(offset, neginf=-np.inf).T).T

    columns = predictions.columns(fit, _ids(samples), scores, is_kept)
    survival: dict[str, object] = {}
    if job.times:
        times = np.array(job.times, float)
        chances = new_survival.chances(fit, samples, times, scores, tasks, is_kept)
        headers = [f"survival at {as_level(time)}" for time in times.tolist()]
        cells = np.where(np.isnan(chances), "", chances.astype(object))
        columns = joined(columns, headers, (cells if np.isnan(chances).any() else chances).T)
        survival = {"times": times, "survival": chances}
    facts = _facts(fit, samples, is_gap & is_kept[:, None], m - int(is_kept.sum()))
    y = samples.found.y
    if y is not None and fit.baseline is not None:
        y, events = new_survival.response(fit.baseline, samples, y, bool(job.response or job.event))
        facts |= events
    if y is not None:  # a sample with no exposure says nothing
        is_exposed = np.isfinite(offset).reshape(m, -1).all(axis=1)
        facts |= scores_of(fit, y, scores, tasks, is_kept & is_exposed)
    predicted = blanked(fit.loss.decode(scores, fit.classes), ~is_kept)
    ids = samples.found.sample_ids
    model = "the model" if isinstance(job.model, Fit) else os.fspath(job.model)
    return Result(
        job,
        predicted,
        f"Predictions of {model} for {name_of(job.data)}",
        facts,
        chosen=columns,
        table=lambda: columns,
        variables=lambda: predictions.variables(fit, ids, scores, is_kept) | survival,
    )


def _with_columns(fit: Fit) -> tuple[Fit, Coding]:
    """Columns without names get their numbers from 1, as in a file."""
    names = fit.feature_names if fit.coding is None else fit.coding.columns
    if names is None or is_numbering(names):
        fit = fit.with_names(features=range(1, len(fit.coef if names is None else names) + 1))
    return fit, fit.coding or Coding.of(np.asarray(fit.feature_names), [None] * len(fit.coef))


def _tasks(samples: Samples, fit: Fit, coding: Coding) -> Indices | None:
    if samples.tasks is None:
        return None
    labels = list(map(as_level, fit.output_labels))
    places, new = level_places(samples.tasks, labels)
    if len(new):
        fault = (
            f"holds {as_level(samples.tasks.iloc[new[0]])!r:.60}, which is not a task of the model"
        )
        samples.refuse(
            int(new[0]), str(fit.task_column), f"{fault}; its tasks are {listed(labels)}"
        )
    if coding.on_missing == "error" and (places == MISSING).any():
        samples.refuse(int(places.argmin()), str(fit.task_column), "names no task", IF_MISSING)
    return places


def _offset(fit: Fit, samples: Samples, coding: Coding) -> Array:
    """One per sample, or one row of them. It is -inf for no exposure, and NaN if it is missing."""
    if not fit.has_offset:
        return np.zeros(len(samples.A))
    if fit.offset_column is None:
        raise ValueError(
            "the model has an offset, but not the name of its column; save it again after "
            "with_names(offset_column=...)"
        )
    name = str(fit.offset_column)
    exposure = None if samples.has(name) else exposure_in(name)
    name = exposure or name
    if not (samples.has(name) or all(map(samples.has, name.split(",")))):
        role = "exposure" if exposure else "offset"
        raise ValueError(
            f"{samples.source} has no column {name}, which the model needs as its {role}"
        )
    values = samples.numbers(name)
    if coding.on_missing == "error" and len(gaps := np.argwhere(np.isnan(values))):
        samples.refuse(int(gaps[0, 0]), name, "has no value, but the model needs one", IF_MISSING)
    check_offset(np.nan_to_num(values), 1 if fit.task_labels else fit.coef[0].size, name)
    return logarithm(values, name) if exposure else values


def _needed(fit: Fit, coding: Coding, wanted: Indices, tasks: Indices | None) -> NDArray[np.bool_]:
    """Which cells count. A task needs only the columns for which it has a coefficient."""
    if tasks is None:
        return np.ones((1, len(wanted)), bool)
    uses = np.zeros((fit.coef[0].size + 1, len(wanted)), bool)  # the last row is for no task
    features, owners = np.nonzero(fit.coef.reshape(len(fit.coef), -1))
    uses[owners, wanted.searchsorted(coding.column_of[features])] = True
    return uses[tasks]


def _check_levels(
    samples: Samples, coding: Coding, wanted: Indices, is_needed: NDArray[np.bool_]
) -> None:
    for k in np.flatnonzero(coding.is_categorical[wanted]).tolist():
        own = enumerate(coding.levels[wanted[k]] or (), coding.starts[wanted[k]])
        levels = [level for j, level in own if j not in coding.unseen]
        column = samples.A.iloc[:, k]
        _, new = level_places(column, levels)
        if len(new := new[np.broadcast_to(is_needed[:, k], len(column))[new]]):
            fault = f"holds {column.iloc[new[0]]!r:.60}, a level that the model has not seen"
            samples.refuse(int(new[0]), k, f"{fault}; its levels are {listed(levels)}")


def _scores(fit: Fit, A: Any, tasks: Indices | None, is_kept: NDArray[np.bool_]) -> Array:
    """A·x + c, of each sample's own task if it has one; 0 unless it is kept."""
    scores = np.zeros((len(A), *(fit.coef.shape[1:] if tasks is None else ())))
    if tasks is not None:
        rows = [np.flatnonzero(is_kept & (tasks == t)) for t in range(fit.coef[0].size)]
        scores[np.concatenate(rows)] = np.concatenate(fit.decision([A.iloc[r] for r in rows], 0))
    elif len(fit.features) > 1:  # each task has its own means
        scores[is_kept] = np.column_stack(fit.decision([A[is_kept]] * len(fit.features), 0))
    else:
        scores[is_kept] = fit.decision(A if is_kept.all() else A[is_kept], 0)
    return scores


def _facts(fit: Fit, samples: Samples, is_imputed: NDArray[np.bool_], empty: int) -> Facts:
    m, n = samples.A.shape
    facts: Facts = {"data": counted(m, "sample")}
    response = f" for {listed(fit.response_names)}" if fit.response_names else ""
    facts["model"] = f"{fit.loss.name} loss{response}, with {counted(n, 'feature')} in use"
    if fit.has_offset:
        facts["offset"] = str(fit.offset_column)
    if samples.by_position:
        facts["columns"] = "taken in the order of the fit, for lack of names"
    if is_imputed.any():
        columns = listed(samples.A.columns[is_imputed.any(axis=0)], 5)
        facts["imputed"] = f"{counted(int(is_imputed.sum()), 'value')}, in {columns}"
    if m > 1 and (is_blank := is_imputed.all(axis=0)).any():
        warn_caller(f"{listed(samples.A.columns[is_blank])} has no value in any sample")
    if empty:
        facts["left empty"] = f"{counted(empty, 'prediction')}, for missing values"
    if empty == m:
        warn_caller("every sample has a missing value, so none has a prediction")
    return facts


def _ids(samples: Samples) -> Columns:
    found = samples.found
    if found.sample_ids is None:
        return {"row": np.arange(1, len(samples.A) + 1)}
    return {str(found.id_name): found.sample_ids}


def _is_plink(path: str, fit: Fit) -> bool:
    """For a model of markers, a path that is no file is the start of their names."""
    if any(hasattr(features, "markers") for features in fit.features):
        return path.lower().endswith(_GENOTYPES) or not os.path.exists(path)
    return path.endswith(".bed") or (not os.path.exists(path) and os.path.exists(f"{path}.bed"))
