"""The data that the flags name, and what to say about it."""

from argparse import Namespace
from collections.abc import Iterable
from typing import Any

import numpy as np

from slep._core.types import Array, Indices
from slep.cli import flags
from slep.cli.terminal import count, working
from slep.files import Data, load, load_response
from slep.files.messages import listed
from slep.selection.responses import ResponseKind, response_kind


def read(
    arguments: Namespace, labels: bool, extra: Iterable[str | None] = (), response: bool = True
) -> Data:
    """`labels` allows a response of words, and `extra` names further columns or variables."""
    elsewhere = arguments.response_file
    with working(f"reading {arguments.data}"):
        data = load(
            arguments.data,
            arguments.response if response and not elsewhere else (),
            features=arguments.features,
            ignore=arguments.ignore or (),
            weights=getattr(arguments, "weights", None),
            labels=labels,
            extra=filter(None, [arguments.tasks, *extra]),
            **flags.layout(arguments),
        )
    if elsewhere:
        data.y, data.response_names = load_response(
            elsewhere,
            arguments.response,
            sample_ids=data.sample_ids,
            labels=labels,
            **flags.layout(arguments),
        )
    return data


def per_sample(data: Data, name: str) -> Any:
    """An extra column or variable, as a vector."""
    if isinstance(data.A, list):
        raise ValueError(f"{name} cannot be used with a cell array; stack the tasks, with --tasks")
    values, m = np.ravel(data.extra[name]), data.A.shape[0]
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
            f"the response has shape {np.shape(data.y)}; with --tasks it needs one value for each "
            f"of the {len(labels)} samples"
        )
    if hasattr(data.A, "tocsr"):
        data.A = data.A.tocsr()
    _, first, codes, sizes = np.unique(labels, True, True, True)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
    data.response_names = [label_text(label) for label in labels[np.sort(first)]]
    return [rows[k] for k in np.argsort(first)]


def label_text(label: Any) -> str:
    return str(label).removesuffix(".0") if isinstance(label, float) else str(label)


def loss_for(data: Data) -> str:
    """The loss that the response calls for."""
    y = np.concatenate([np.ravel(task) for task in data.y]) if isinstance(data.y, list) else data.y
    kind = response_kind(y)
    if kind is ResponseKind.EITHER:
        raise ValueError(
            f"the response {listed(data.response_names)} holds only the whole numbers "
            f"{listed([label_text(value) for value in np.unique(y)])}; give --loss logistic if "
            "they are classes, or --loss squares if they are a quantity"
        )
    return "logistic" if kind is ResponseKind.CLASSES else "squares"


def has_many_classes(data: Data) -> bool:
    """Whether y names more than two classes, which fractions do not."""
    if isinstance(data.y, list) or data.y.ndim != 1:
        return False
    classes, sizes = np.unique(data.y, return_counts=True)
    if len(classes) <= 2 or (classes.dtype.kind == "f" and (classes % 1).any()):
        return False
    if lone := [label_text(label) for label in classes[sizes == 1]]:
        raise ValueError(
            f"the response {listed(data.response_names)} holds {listed(lone)} only once; under the "
            "logistic loss each class needs at least two samples"
        )
    return True


def encode_classes(data: Data, many: bool = False) -> dict[str, str]:
    """Make y ±1: one column for two classes, or with `many` one a class. Says which is which."""
    if isinstance(data.y, list) or data.y.ndim != 1:
        return {}
    classes = np.unique(data.y)
    names = [label_text(label) for label in classes]
    if many and len(classes) > 1:
        data.y, data.response_names = _signs(data.y[:, None] == classes), names
        return {"classes": f"{listed(names)}, each against the rest"}
    if len(classes) != 2:
        raise ValueError(
            f"the response {listed(data.response_names)} holds {listed(names)}; this logistic "
            "loss needs exactly two classes"
        )
    data.y = _signs(data.y == classes[1])
    return {"classes": f"{names[1]} (+1) against {names[0]} (-1)"}


def _signs(mask: Any) -> Array:
    return np.where(mask, 1.0, -1.0)


def describe(data: Data, arguments: Namespace) -> dict[str, str]:
    blocks = data.A if isinstance(data.A, list) else [data.A]
    samples = sum(block.shape[-1 if block.ndim == 3 else 0] for block in blocks)
    facts = {"data": f"{count(samples, 'sample')}, {count(len(data.feature_names), 'feature')}"}
    if data.response_names:
        facts["tasks" if arguments.tasks else "response"] = listed(data.response_names)
    if data.left_out:
        facts["left out"] = f"{listed(data.left_out)} (taken for IDs or remarks)"
    return facts
