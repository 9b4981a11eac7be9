"""The data that a job names, and what to say about it."""

import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from slep._core.features import matched
from slep._core.labels import check_order, is_pandas, label_array, row_labels
from slep._core.types import Indices, LabelArray, MatrixLike
from slep.files import Data, Table, from_tables, load, load_response
from slep.files.messages import listed
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import Names, Source
from slep.jobs.requests.data import DataJob
from slep.jobs.result import Facts
from slep.jobs.wording import count, phrase
from slep.solve.samples import is_task_list


def name_of(source: Source) -> str:
    if isinstance(source, Data):
        return "loaded data"
    return source.source if isinstance(source, Table) else os.fspath(source)


def read(
    job: DataJob,
    source: Source,
    monitor: Monitor,
    labels: bool,
    *,
    weights: str | None = None,
    extra: Iterable[str | None] = (),
    needs_response: bool = True,
) -> Data:
    """Data of the job's own, whose attributes it may replace.

    `labels` allows a response of words, and `extra` names further columns or variables.
    """
    monitor.report(f"reading {name_of(source)}")
    others = list(filter(None, [job.tasks, *extra]))
    wanted = as_list(job.response) or None
    response = wanted if needs_response and not job.response_file else []
    features, ignore = as_list(job.features), as_list(job.ignore)
    if isinstance(source, Data):
        if response or features or ignore:
            raise ValueError(
                phrase(
                    "$data has its features and response already; leave out $response, $features "
                    "and $ignore, or give a file or a Table"
                )
            )
        data = _copy(source, weights, others)
    elif isinstance(source, Table):
        ignore += filter(None, [weights])
        data = from_tables.data_in(source, response, features, ignore, labels, others)
        data.weights = source.numbers([source.find(weights)])[:, 0] if weights else None
    else:
        data = load(
            source,
            response,
            features=features,
            ignore=ignore,
            weights=weights,
            labels=labels,
            extra=others,
            **job.layout,
        )
    if job.response_file:
        data.y, data.response_names = load_response(
            job.response_file, wanted, sample_ids=data.sample_ids, labels=labels, **job.layout
        )
    if needs_response and data.y is None:
        raise ValueError(phrase("$data has no response; give it a y, or set $response_file"))
    return data


def as_list(names: Names) -> list[str | int]:
    return [names] if isinstance(names, str | int) else list(names)


def _copy(data: Data, weights: str | None, extra: list[str]) -> Data:
    """In the forms that a file gives. The arrays are shared."""
    for name in filter(None, [weights, *extra]):
        if name not in data.extra:
            fault = "$data has no {!r} in its extra, which has {}"
            raise ValueError(phrase(fault, name, listed(data.extra) or "nothing"))
    data = replace(data, weights=data.extra[weights] if weights else data.weights)
    has_tasks = is_task_list(data.A)
    _check_rows(data, extra, has_tasks)
    blocks = [data.A]
    if has_tasks:
        blocks, _ = matched(list(data.A), [f"A[{i}]" for i in range(len(data.A))])
    blocks = list(map(_matrix, blocks))
    if blocks[0].ndim < 2 or blocks[0].shape[1] != len(data.feature_names):
        fault = "$data has an A of shape {} and {} feature names; give one name per column"
        raise ValueError(phrase(fault, blocks[0].shape, len(data.feature_names)))
    y = data.y
    if y is not None:
        y = [label_array(task, "y") for task in y] if has_tasks else label_array(y, "y")
    return replace(data, A=blocks if has_tasks else blocks[0], y=y)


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
    values, m = np.ravel(data.extra[name]), data.A.shape[0]
    if values.dtype.kind == "O" and all(isinstance(value, str) for value in values):
        values = values.astype(str)  # pandas keeps words as objects
    if len(values) != m or values.dtype.kind == "O":
        raise ValueError(
            f"{name} has {len(values)} entries; it needs one label for each of {m} samples"
        )
    return values


def task_rows(data: Data, name: str) -> list[Indices]:
    """The rows of each task, in the order of their first samples. The tasks name the responses."""
    labels = per_sample(data, name)
    if np.shape(data.y) != labels.shape:
        raise ValueError(
            phrase(
                f"the response has shape {np.shape(data.y)}; with $tasks it needs one value "
                f"for each of the {len(labels)} samples"
            )
        )
    if hasattr(data.A, "tocsr"):
        data.A = data.A.tocsr()
    _, first, codes, sizes = np.unique(labels, True, True, True)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
    data.response_names = [label_text(label) for label in labels[np.sort(first)]]
    return [rows[k] for k in np.argsort(first)]


def label_text(label: object) -> str:
    return str(label).removesuffix(".0") if isinstance(label, float) else str(label)


def describe(data: Data, job: DataJob) -> Facts:
    blocks = data.A if isinstance(data.A, list) else [data.A]
    samples = sum(block.shape[-1 if block.ndim == 3 else 0] for block in blocks)
    facts: Facts = {
        "data": f"{count(samples, 'sample')}, {count(len(data.feature_names), 'feature')}"
    }
    if data.response_names:
        facts["tasks" if job.tasks else "response"] = listed(data.response_names)
    if data.left_out:
        facts["left out"] = f"{listed(data.left_out)} (taken for IDs or remarks)"
    return facts
