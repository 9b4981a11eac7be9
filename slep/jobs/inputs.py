"""The data that a job names, and what to say about it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from slep._core.coding import is_frame
from slep._core.display import counted
from slep._core.features import features_of, matched
from slep._core.labels import check_order, is_pandas, label_array, row_labels
from slep._core.levels import as_level, factor_of, is_number, is_numeric, levels_of
from slep._core.missing import missing_in
from slep._core.types import Indices, LabelArray, MatrixLike
from slep.files import Data, Table, from_tables, load, load_response
from slep.files.columns import IF_MISSING, categoricals
from slep.files.data import FeatureNames, as_list
from slep.files.from_variables import code_categories
from slep.files.messages import listed
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import Names, Source
from slep.jobs.requests.data import DataJob
from slep.jobs.result import Facts
from slep.jobs.sources import as_pandas, name_of, opened, places_of
from slep.jobs.wording import phrase
from slep.selection.rows import take_rows
from slep.solve.samples import is_task_list


class Reading(NamedTuple):
    """Data of the job's own, whose attributes it may replace, and the table that it came from."""

    data: Data
    table: Table | None


def read(
    job: DataJob,
    source: Source,
    monitor: Monitor,
    labels: bool,
    *,
    weights: str | None = None,
    extra: Iterable[str | None] = (),
    needs_response: bool = True,
    on_missing: str = "error",
    categorical: Names = (),
    strata: str | None = None,
    offset: str | None = None,
) -> Reading:
    """`labels` allows a response of words, and `extra` names further columns or variables.

    The tasks, the strata and the offset join those, and may have missing values.
    """
    monitor.report(f"reading {name_of(source)}")
    others, words = list(filter(None, extra)), list(filter(None, [job.tasks, strata]))
    roles, missing = [*words, *filter(None, [offset])], on_missing != "error"
    wanted = as_list(job.response) or None
    response = wanted if needs_response and not job.response_file else []
    features, ignore, coded = as_list(job.features), as_list(job.ignore), as_list(categorical)
    source, features = opened(source, features, job.layout | {"transpose": job.transpose})
    if isinstance(source, Data):
        if response or features or ignore:
            raise ValueError(
                phrase(
                    "$data has its features and response already; leave out $response, $features "
                    "and $ignore, or give a file or a Table"
                )
            )
        data = _copy(source, weights, roles + others)
        if coded:
            _code(data, coded)
    elif isinstance(source, Table):
        data = from_tables.data_in(
            source,
            response,
            features,
            [*ignore, *roles],
            labels,
            others,
            weights=weights,
            on_missing=on_missing,
            categorical=coded,
        )
        for name in words:  # NA names no task or stratum
            (column,) = categoricals(source, [source.find(name)], missing)
            data.extra[name] = np.asarray(column, object)
        if offset:
            columns = from_tables.find_columns(source, [offset])
            data.extra[offset] = source.values(columns, missing, IF_MISSING)
    else:
        data = load(
            source,
            response,
            features=features,
            ignore=ignore,
            weights=weights,
            labels=labels,
            extra=roles + others,
            on_missing=on_missing,
            categorical=coded,
            transpose=job.transpose,
        )
    if job.response_file:
        data.y, data.response_names = load_response(
            job.response_file,
            wanted,
            sample_ids=data.sample_ids,
            labels=labels,
            on_missing=on_missing,
            **job.layout,
        )
    if needs_response and data.y is None:
        raise ValueError(phrase("$data has no response; give it a y, or set $response_file"))
    if is_frame(data.A):
        data.A = _named(data.A, data.feature_names)
    return Reading(data, source if isinstance(source, Table) else None)


def _copy(data: Data, weights: str | None, extra: list[str]) -> Data:
    """A copy of the data in the forms that a file gives. The arrays are shared."""
    for name in filter(None, [weights, *extra]):
        if name not in data.extra:
            fault = "$data has no {!r} in its extra, which has {}"
            raise ValueError(phrase(fault, name, listed(data.extra) or "nothing"))
    data = replace(data, weights=data.extra[weights] if weights else data.weights)
    has_tasks = is_task_list(data.A)
    _check_rows(data, extra, has_tasks)
    blocks, names = list(data.A) if has_tasks else [data.A], data.feature_names
    places = [f"A[{i}]" for i in range(len(blocks))]
    are_frames = all(map(is_frame, blocks))
    if not are_frames:
        blocks = list(map(_matrix, matched(blocks, places)[0] if has_tasks else blocks))
    for block in blocks if are_frames else blocks[:1]:
        if block.shape[1:2] != (len(names),):
            fault = "$data has an A of shape {} and {} feature names; give one name per column"
            raise ValueError(phrase(fault, block.shape, len(names)))
    if are_frames:
        own = list(filter(None, map(features_of, blocks)))
        blocks = [
            _named(own[0].arrange(*task), names) for task in zip(blocks, own, places, strict=True)
        ]
    y = data.y
    if y is not None:
        y = [_response(task) for task in y] if has_tasks else _response(y)
    return replace(data, A=blocks if has_tasks else blocks[0], y=y)


def _response(y: MatrixLike) -> LabelArray:
    is_absent = missing_in(y)
    return blanked(np.asarray(y, object), is_absent) if is_absent.any() else label_array(y, "y")


def blanked(y: LabelArray, is_absent: LabelArray) -> LabelArray:
    """y with those entries or rows marked missing: NaN among numbers, and None among text."""
    y = y.astype(float if y.dtype.kind in "fiu" else object)
    y[is_absent] = np.nan if y.dtype == float else None
    are_numbers = y.dtype == object and all(map(is_number, y[~is_absent].flat))
    return y.astype(float) if are_numbers else y


def _named(frame: MatrixLike, names: FeatureNames) -> MatrixLike:
    """A pandas frame with names as text, so that a number always means a column's position."""
    return as_pandas(frame).set_axis(list(map(str, names)), axis=1)


def _code(data: Data, names: list[str | int]) -> None:
    """Make these features categorical."""
    places = places_of(names, data.feature_names)
    if isinstance(data.A, np.ndarray) or not is_frame(blocks_of(data)[0]):
        code_categories(data, [data.feature_names[j] for j in places], name_of(data))
        return
    kinds = {str(data.feature_names[j]): "category" for j in places}
    blocks = [block.astype(kinds) for block in blocks_of(data)]
    data.A = blocks if isinstance(data.A, list) else blocks[0]


def blocks_of(data: Data) -> list[MatrixLike]:
    return data.A if isinstance(data.A, list) else [data.A]


def rows_of(values: MatrixLike, rows: Indices) -> MatrixLike:
    return values.iloc[rows] if is_pandas(values) else take_rows(values, rows)


def _check_rows(data: Data, extra: list[str], has_tasks: bool) -> None:
    """The solver sees no indexes, so it cannot refuse those that are in different orders."""
    parts = {"A": data.A, "y": data.y, "weights": data.weights}
    if not has_tasks:
        parts |= {f"extra[{name!r}]": data.extra[name] for name in extra}
        check_order({name: row_labels(part) for name, part in parts.items()})
        return
    lists = {name: part for name, part in parts.items() if isinstance(part, list | tuple)}
    for i, task in enumerate(zip(*lists.values(), strict=False)):
        check_order({f"{name}[{i}]": row_labels(v) for name, v in zip(lists, task, strict=True)})


def _matrix(A: MatrixLike) -> MatrixLike:
    return np.asarray(A) if is_pandas(A) or not hasattr(A, "shape") else A


def per_sample(data: Data, name: str) -> LabelArray:
    """An extra column or variable, as a vector."""
    if isinstance(data.A, list):
        raise ValueError(
            phrase("{} cannot be used with a cell array; stack the tasks, with $tasks", name)
        )
    values, m = np.ravel(np.asarray(data.extra[name])), data.A.shape[0]
    kinds = set(map(type, values[~missing_in(values)])) if values.dtype == object else set()
    if len(values) != m or (len(kinds) > 1 and str in kinds) or np.ndarray in kinds:
        raise ValueError(
            f"{name} has {len(values)} entries; it needs one label for each of {m} samples"
        )
    return values


def task_rows(
    data: Data, name: str, drops: bool = False, is_joined: bool = False
) -> tuple[list[Indices], list[str]]:
    """The rows and the name of each task, in the order of their first samples.

    A sample without a label is in no task, if `drops` allows that. If the columns of y are
    joined, they are one response.
    """
    labels = per_sample(data, name)
    if np.shape(data.y)[: 1 if is_joined else None] != labels.shape:
        raise ValueError(
            phrase(
                f"the response has shape {np.shape(data.y)}; with $tasks it needs one value "
                f"for each of the {len(labels)} samples"
            )
        )
    if hasattr(data.A, "tocsr"):
        data.A = data.A.tocsr()
    known = np.flatnonzero(~missing_in(labels))
    if len(known) < len(labels) and not (drops and len(known)):
        raise ValueError(phrase("$tasks is {}, which has missing labels; fill them in", name))
    labels = np.array(labels[known].tolist())
    _, first, codes, sizes = np.unique(labels, True, True, True)
    rows = np.split(known[np.argsort(codes, kind="stable")], np.cumsum(sizes)[:-1])
    names = [as_level(label) for label in labels[np.sort(first)].tolist()]
    return [rows[k] for k in np.argsort(first)], names


def describe(data: Data, job: DataJob) -> Facts:
    blocks = blocks_of(data)
    samples = sum(block.shape[-1 if block.ndim == 3 else 0] for block in blocks)
    words, ids = _words(blocks) if is_frame(blocks[0]) else ([], [])
    features = counted(len(data.feature_names) - len(ids), "feature")
    facts: Facts = {"data": f"{counted(samples, 'sample')}, {features}"}
    if data.response_names:
        facts["tasks" if job.tasks else "response"] = listed(data.response_names)
    if words:
        facts["categorical"] = listed(words)
    if left_out := data.left_out + ids:
        facts["left out"] = f"{listed(left_out)} (taken for IDs or remarks)"
    return facts


def _words(frames: list[MatrixLike]) -> tuple[list[str], list[str]]:
    """The columns that a fit takes for categoricals, and those that it takes for IDs."""
    words, ids = list[str](), list[str]()
    for j, (name, kind) in enumerate(frames[0].dtypes.items()):
        if not is_numeric(kind):
            factors = [factor_of(frame.iloc[:, j]) for frame in frames]
            with suppress(ValueError):  # the fit tells of it
                if (levels := levels_of(factors, [kind], name)) is not None:
                    (words if levels else ids).append(name)
    return words, ids
