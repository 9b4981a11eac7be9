"""What a FittingJob predicts: its loss, classes or events, offset and tasks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from slep._core import cells
from slep._core.levels import as_level
from slep._core.types import Array, Indices, LabelArray
from slep.files import Data, Table
from slep.files.data import as_list
from slep.files.messages import listed
from slep.jobs import gaps, inputs, offsets, responses, survival
from slep.jobs.choices import PENALTIES
from slep.jobs.requests.model import FittingJob
from slep.jobs.result import Facts
from slep.jobs.sources import column_name
from slep.jobs.wording import phrase
from slep.losses import Loss


class Outcome:
    """Converts the y of the data to the form that the loss takes.

    Attributes:
        rows: Those of each task, if a column names the tasks.
        offset: That of each sample, or None.
        outputs: After `settle`, the label of each column of the coefficients.
        has_class_columns: Whether those are classes.
        naming: The arguments of `with_names`, for the results.
    """

    def __init__(self, job: FittingJob, data: Data, table: Table | None, loss: Loss | None) -> None:
        self._job, self._data, self._table, self._named_loss = job, data, table, loss
        self.facts: Facts = {}
        self.naming: dict[str, Any] = {"features": data.feature_names}
        self.rows: list[Indices] | None = None
        self.outputs: Sequence[object] = ()
        self.has_class_columns = False
        self._is_survival, self._events = bool(loss and loss.is_survival), list[str]()
        self._needed: dict[str, LabelArray] = {}
        if self._is_survival and not isinstance(data.y, list):
            names, wanted = data.response_names, as_list(job.event)
            data.y, self._events = survival.times_and_events(data.y, names, wanted)
        elif job.event:
            raise ValueError(phrase("$event cannot be used with a cell array; code events as 1"))
        elif loss is None:
            responses.refuse_survival(data)
        responses.refuse_words(data)
        if job.strata:
            self._needed["the strata"] = inputs.per_sample(data, job.strata)
        self._read_tasks()
        self.offset = self._read_offset()

    def _read_tasks(self) -> None:
        job, data = self._job, self._data
        if job.tasks:
            drops = job.on_missing != "error"
            self.rows, labels = inputs.task_rows(data, job.tasks, drops, self._is_survival)
            if PENALTIES[job.penalty].fuses_outputs and all(map(cells.is_number, labels)):
                order = np.argsort([cells.number(label, ".") for label in labels])
                self.rows, labels = [self.rows[t] for t in order], [labels[t] for t in order]
            self.naming |= {"tasks": labels, "task_column": column_name(self._table, job.tasks)}
            self.facts["tasks"] = listed(labels)
            self._needed["the tasks"] = inputs.per_sample(data, job.tasks)
        elif isinstance(data.A, list):
            names = data.response_names
            self.naming["tasks"] = names if len(names) == len(data.A) else range(1, len(data.A) + 1)

    def _read_offset(self) -> Array | None:
        if not (given := self._job.offset or self._job.exposure):
            return None
        offset, name = offsets.offset_of(self._data, given), column_name(self._table, given)
        if self._job.exposure:
            logs = offsets.logarithm(offset, name)
            offset, facts = offsets.without_unexposed(self._data, logs, name)
            self.facts, name = self.facts | facts, offsets.exposure_name(name)
        self.facts["offset"] = self.naming["offset_column"] = name
        self._needed["the offset"] = offset
        return offset

    def survey(self) -> None:
        """Leave out what is missing. Its errors are in the library's words."""
        if self._job.on_missing != "error":
            self.facts |= gaps.survey(self._data, self._job.on_missing, self._needed)

    def settle(self) -> Loss:
        """Choose the loss if none was named, and name the classes or the events."""
        data, names = self._data, self._data.response_names
        loss = self._named_loss or responses.loss_for(data)
        k = len(data.A) if isinstance(data.A, list) else np.size(data.y[:1])
        self.naming["responses"] = names if len(names) in (1, k) else None
        if self._is_survival:
            self._settle_events()
        elif loss.has_classes:
            self._settle_classes(loss)
        if self._job.tasks:
            data.response_names = self.naming["tasks"]
        self.outputs = self.naming.get("tasks") or self._columns(loss)
        return loss

    def _columns(self, loss: Loss) -> Sequence[object]:
        names, y = self._data.response_names, self._data.y
        if self._is_survival:
            return names[:1]
        if loss.joins_columns and y.ndim == 1:
            return names
        return names if len(names) == y[:1].size else range(1, y[:1].size + 1)

    def _settle_events(self) -> None:
        data, column = self._data, self._job.strata
        time, status = data.response_names[0], data.response_names[-1]
        pairs = np.vstack(data.y) if isinstance(data.y, list) else data.y
        if pairs.shape[1] > 1:  # else the solver says so
            self.facts |= survival.event_facts(pairs, status, self._events)
        if isinstance(data.y, list):
            self.naming["responses"] = [time, status] if pairs.shape[1] == 2 else None
            return
        is_plain = self._events == ["1"] and not self._job.event
        event = status if is_plain else survival.event_name(status, self._events)
        self.naming["responses"] = [time, event]
        if column:
            strata, name = self._needed["the strata"], column_name(self._table, column)
            levels = np.unique(responses.present(strata[~np.isnan(pairs[:, 0])]))
            self.facts["strata"] = f"{name}: {listed(map(as_level, levels.tolist()))}"
            self.naming["responses"].append(name)
            data.y = survival.with_strata(pairs, strata)

    def _settle_classes(self, loss: Loss) -> None:
        data = self._data
        many = not self._job.tasks and responses.has_many_classes(data, loss)
        self.has_class_columns = many or loss.joins_columns
        if not loss.joins_columns:
            self.naming["classes"] = responses.to_signs(data, many) or None
            self.facts |= responses.class_facts(self.naming["classes"], many)
        elif "tasks" in self.naming:
            raise ValueError(
                phrase(
                    f"the {loss.name} loss takes no tasks, since each class has its own "
                    "coefficients; fit one task at a time, or make the task a feature"
                )
            )
        elif classes := responses.to_labels(data):
            self.facts["classes"] = listed(classes)
            data.response_names = list(map(as_level, classes))
        elif len(data.response_names) > 1:  # one column per class
            self.naming |= {"classes": data.response_names, "responses": None}
