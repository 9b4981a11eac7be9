"""The samples of a call: one matrix or a cell of tasks, and what is given for each of its rows."""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import partial
from typing import Any

import numpy as np

from slep._core.types import LabelArray
from slep.bridge.certified import values
from slep.bridge.certified.options import Options
from slep.bridge.certified.wording import Refusal
from slep.jobs.choices import loss_names
from slep.losses import BY_NAME, RESERVED_NAMES, Loss

# The distributions of lassoglm.
LOSS_ALIASES = {"normal": "squares", "binomial": "logistic"}
LOSS_OPTIONS = {"Delta": "huber", "Ties": "cox", "Censoring": "cox", "Strata": "cox"}

# It takes one task's value, its name, and that task's number of rows and name.
TaskReader = Callable[[Any, str, int, str], Any]


class Samples:
    def __init__(self, A: Any) -> None:
        self.has_tasks = isinstance(A, list)
        self.blocks = A if self.has_tasks else [A]
        self._suffixes = [f"{{{t + 1}}}" for t in range(len(A))] if self.has_tasks else [""]
        for block, suffix in zip(self.blocks, self._suffixes, strict=True):
            if not values.is_numeric(block) or len(block.shape) != 2 or 0 in block.shape:
                wanted = "a real matrix with one row per sample, or a cell with one per task"
                raise values.wrong("A" + suffix, block, wanted)
        self.A, self.n = A, self.blocks[0].shape[1]
        self.m = sum(block.shape[0] for block in self.blocks)

    def by_task(self, value: Any, name: str, read: TaskReader, may_be_one: bool = False) -> Any:
        """What `read` makes of the value, or a list of that. One value `may_be_one` for all."""
        parts, count = value if self.has_tasks else [value], len(self.blocks)
        if self.has_tasks and may_be_one and not isinstance(value, list) and np.size(value) == 1:
            parts = [value] * count
        if not isinstance(parts, list) or len(parts) != count:
            raise Refusal(f"A is a cell of {count} tasks, so {name} must be a cell of {count} too")
        found = [
            read(part, name.strip("'") + suffix if suffix else name, block.shape[0], "A" + suffix)
            for part, block, suffix in zip(parts, self.blocks, self._suffixes, strict=True)
        ]
        return found if self.has_tasks else found[0]

    def option(
        self, options: Options, name: str, read: TaskReader, may_be_one: bool = False
    ) -> Any:
        return options.get(name, partial(self.by_task, read=read, may_be_one=may_be_one))

    def as_list(self, by_task: Any) -> list[Any]:
        if by_task is None:
            return [None] * len(self.blocks)
        return by_task if self.has_tasks else [by_task]


def row_numbers(value: Any, name: str, m: int, of: str) -> LabelArray:
    return values.per_sample(values.numbers(value, name), name, m, of)


def row_labels(value: Any, name: str, m: int, of: str) -> LabelArray:
    found = values.one_per_sample(values.labels(value, name), name, m, of)
    if len(gaps := np.flatnonzero(found != found)):
        raise Refusal(f"{name} has no label at {gaps[0] + 1}; fill it in, or leave that sample out")
    return found


def _row_classes(value: Any, name: str, m: int, of: str) -> LabelArray:
    return values.per_sample(values.labels(value, name), name, m, of)


def offsets(value: Any, name: str, m: int, of: str) -> LabelArray:
    """One number stands for all samples."""
    found = values.numbers(value, name)
    return np.full(m, found.item()) if found.size == 1 else values.per_sample(found, name, m, of)


def strata(value: Any, name: str, m: int, of: str) -> LabelArray:
    """One label stands for all samples."""
    found = row_labels(value, name, 1 if np.size(value) == 1 else m, of)
    return np.broadcast_to(found * 1.0 if found.dtype == bool else found, m)


def _censoring(value: Any, name: str, m: int, of: str) -> LabelArray:
    marks = values.one_per_sample(values.numbers(value, name), name, m, of)
    if len(odd := marks[(marks != 0) & (marks != 1) & ~np.isnan(marks)]):
        raise Refusal(
            f"{name} holds {odd[0]:g}; it must be 1 where a time is censored, and 0 where the "
            "event occurred"
        )
    return marks


def own_losses() -> list[str]:
    return [name for name in loss_names() if name in RESERVED_NAMES]


def read_loss(options: Options) -> Loss:
    kind = BY_NAME[options.choice("Loss", own_losses(), "squares", LOSS_ALIASES)]
    return kind(**{own.name: _parameter(options, own) for own in fields(kind)})


def _parameter(options: Options, field: Field[Any]) -> Any:
    if choices := field.metadata.get("choices"):
        return options.choice(field.name.title(), choices, field.default)
    return options.get(field.name.title(), values.number, field.default)


def read_response(y: Any, samples: Samples, loss: Loss, options: Options) -> Any:
    if not loss.has_classes and (values.is_words(y) or isinstance(y, str)):
        raise values.wrong("y", y, "numeric, unless 'Loss' is 'logistic' or 'multinomial'")
    y = samples.by_task(y, "y", _row_classes if loss.has_classes else row_numbers)
    if loss.is_survival:
        censored = samples.option(options, "Censoring", _censoring)
        layers = samples.option(options, "Strata", strata)
        tables = list(map(_survival_table, *map(samples.as_list, (y, censored, layers))))
        y = tables if samples.has_tasks else tables[0]
    options.refuse_unread(
        LOSS_OPTIONS,
        lambda name: f"with 'Loss', '{loss.name}'; it goes with '{LOSS_OPTIONS[name]}'",
    )
    return y


def _survival_table(y: LabelArray, censored: Any, layers: Any) -> LabelArray:
    if y.ndim > 1 and (y.shape[1] > 2 or censored is not None):
        raise Refusal(
            f"y is {values.size_of(y)}; for the Cox loss give a vector of times with 'Censoring' "
            "and any 'Strata', or the two columns [time, event]. Intervals are not supported"
        )
    columns = [y] if y.ndim > 1 else [y, np.ones(len(y)) if censored is None else 1 - censored]
    return np.column_stack(columns if layers is None else [*columns, _beside_numbers(layers)])


def _beside_numbers(labels: LabelArray) -> LabelArray:
    return labels.astype(object) if labels.dtype.kind == "U" else labels


def output_count(y: Any, samples: Samples, loss: Loss) -> int:
    """How many responses, tasks or classes the fit will have."""
    if samples.has_tasks:
        return len(samples.blocks)
    if not loss.joins_columns:
        return int(y[0].size)
    if not loss.has_classes:
        return 1
    return int(y.shape[1]) if y.ndim > 1 else len(np.unique(y[y == y]))
