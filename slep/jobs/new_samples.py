"""The samples of a PredictJob, as the columns that its model uses."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from slep._core.coding import Coding, is_frame
from slep._core.extras import require
from slep._core.labels import as_labels
from slep._core.levels import MISSING, factor_of, places_among
from slep._core.sparse import densified
from slep._core.types import Array, Indices, LabelArray
from slep._core.warnings import warn_caller
from slep.files import Data, NewSamples, Table, frames, from_variables, load_columns
from slep.files.columns import categoricals
from slep.files.data import as_list
from slep.files.from_tables import find_columns
from slep.files.messages import listed, refusal
from slep.jobs.offsets import exposure_in, one_per_sample
from slep.jobs.requests.prediction import PredictJob
from slep.jobs.sources import as_pandas, name_of, opened
from slep.jobs.survival import status_and_events
from slep.solve import Fit

IF_MISSING = "fill it in, or fit the model with $on_missing drop or impute"


class Samples:
    """Reads the `wanted` ones of the columns of `coding`.

    Attributes:
        A: A frame of the columns in use, under the model's names.
        tasks: None, or the label of each sample's task.
        found: What the file has, with the IDs and the response.
        by_position: Whether places stood for names.
        response, events: The names of the response's columns, and the statuses that are events.
        strata_column: The name that the model has for it, or None.
    """

    def __init__(self, job: PredictJob, fit: Fit, coding: Coding, wanted: Indices) -> None:
        self._fit, self._job, self._n = fit, job, len(coding.columns)
        self.source = name_of(job.data)
        self._wanted, self.by_position = wanted, False
        self._levels = [coding.levels[j] for j in wanted]
        labels = as_labels(coding.columns[wanted])
        self._names = list(map(str, labels))
        self._is_nameless = _are_places(self._names, wanted, len(fit.response_names or ()))
        self._variable = [job.features] if job.features else []
        layout = job.layout | {"transpose": job.transpose}
        source, _ = opened(job.data, [*self._variable], layout)
        self._source = _as_table(source) if isinstance(source, Data) else source
        self.tasks: Any = None
        self._task_column = None if fit.task_column is None else str(fit.task_column)
        response = list(map(str, fit.response_names or ()))
        self.events = as_list(job.event)
        self.strata_column: str | None = None
        if fit.baseline is not None and len(response) > 1:
            response = self._of_survival(*response)
        response = list(map(str, as_list(job.response))) or response
        if isinstance(self._source, Table):
            if places := find_columns(self._source, as_list(job.response)):
                response = [self._source.names[j] for j in places]
            self.found = self._from_table(self._source, response)
        else:
            self.found = self._from_matrix(self._source, response)
        self.response = response
        if job.response and self.found.y is None:
            raise ValueError(f"{self.source} has no values of {listed(response)} to score")
        self.A = self.found.A.iloc[:, : len(labels)].set_axis(labels, axis=1)

    def _of_survival(self, time: str, status: str, strata: str | None = None) -> list[str]:
        if not self.has(status):
            status, events = status_and_events(status)
            self.events = self.events or [*events]
        self.strata_column = strata
        return list(dict.fromkeys([time, status]))  # one matrix may hold both

    def has(self, name: str) -> bool:
        """Whether the file has this column or variable."""
        source = self._source
        return (
            name in source if isinstance(source, Table) else from_variables.has_all(source, [name])
        )

    def numbers(self, name: str) -> Array:
        """A column or variable beside the features, or several columns, with NaN for a gap."""
        if isinstance(self._source, Table):
            values = self._source.values(find_columns(self._source, [name]), missing=True)
        else:
            values = np.asarray(from_variables.response_in(self._source, [name], missing=True)[0])
        return one_per_sample(values, len(self.A), name)

    def labels(self, name: str) -> LabelArray:
        """As `numbers`, for a column or variable of text or codes."""
        if isinstance(self._source, Table):
            return np.asarray(
                categoricals(self._source, [self._source.find(name)], True)[0], object
            )
        values = np.ravel(from_variables.response_in(self._source, [name], missing=True)[0])
        if len(values) != len(self.A):
            raise ValueError(f"{name} in {self._source} needs one label for each sample")
        return values

    def _load(self, response: list[str], more: dict[str, Sequence[str]]) -> NewSamples:
        """A fault in the response need not stop the predictions."""
        levels = {name: own for name, own in zip(self._names, self._levels, strict=True) if own}

        def load(response: list[str]) -> NewSamples:
            return load_columns(
                self._source,
                [*self._names, *more],
                {**levels, **more},
                response,
                labels=self._fit.loss.has_classes or self._fit.baseline is not None,
                features=self._job.features,
                n_features=self._n,
                transpose=self._job.transpose,
            )

        try:
            return load(response)
        except ValueError as error:
            if self._job.response or not response:
                raise
            found, fault = load([]), getattr(error.args[0], "fault", error)
            warn_caller(f"there are no scores, since {fault}")
            return found

    def _from_table(self, table: Table, response: list[str]) -> NewSamples:
        if self._is_nameless and not (
            table.has_header and all(name in table for name in self._names)
        ):
            offset = str(self._fit.offset_column or "")
            others = [
                self._task_column,
                self.strata_column,
                exposure_in(offset),
                *offset.split(","),
            ]
            roles = [*response, *filter(None, others)] if table.has_header else []
            taken = {*table.identifiers(), *(table.find(name) for name in roles if name in table)}
            rest = [name for j, name in enumerate(table.names) if j not in taken]
            if len(rest) == self._n:
                self._names, self.by_position = [rest[j] for j in self._wanted], True
                response = response if table.has_header else []
            elif table.has_header or len(rest) < self._n:
                raise ValueError(
                    f"{table.source} has {len(rest):,} features, but the model was fitted to "
                    f"{self._n:,} without names"
                )
        if self._task_column is None:
            return self._load(response, {})
        found = self._load(response, {self._task_column: list(map(str, self._fit.output_labels))})
        self.tasks = found.A.iloc[:, -1]
        return found

    def _from_matrix(self, path: str, response: list[str]) -> NewSamples:
        extra = [self._task_column] if self._task_column else []
        if not self._fit.task_labels:
            with suppress(ValueError):  # it may be for lack of names
                return self._load(response, {})
        data = from_variables.data_in(
            path, [], [*self._variable], extra, True, self._job.transpose, checked=False
        )
        have = as_labels(data.feature_names)
        is_counted = have[0] in (0, 1) and have == list(range(have[0], have[0] + len(have)))
        if (is_counted or self._is_nameless) and not set(self._names) <= set(map(str, have)):
            if len(have) != self._n:
                raise ValueError(
                    f"{path} has {len(have):,} features{' without names' if is_counted else ''}, "
                    f"but the model was fitted to {self._n:,}"
                )
            self._names, self.by_position = [str(have[j]) for j in self._wanted], True
        if isinstance(data.A, list) and self._fit.task_labels:
            return self._from_cells(path, data, response)
        found = self._load(response, {})
        if extra:
            self.tasks = require("pandas", "files").Series(np.ravel(data.extra[extra[0]]))
            if len(self.tasks) != len(found.rows):
                raise ValueError(f"{extra[0]} in {path} needs one label for each sample")
        return found

    def _from_cells(self, path: str, data: Data, response: list[str]) -> NewSamples:
        """A cell array has one task per cell, in the order of the model's."""
        labels, shapes = self._fit.output_labels, [block.shape for block in data.A]
        if [shape[1:] for shape in shapes] != [(self._n,)] * len(labels):
            raise ValueError(
                f"{path} has tasks of the shapes {listed(shapes, 5)}, but the model has "
                f"{len(labels):,} tasks of {self._n:,} features"
            )
        pandas, sizes = require("pandas", "files"), [shape[0] for shape in shapes]
        self.tasks = pandas.Series(labels).repeat(sizes).reset_index(drop=True)
        columns = list(map(str, data.feature_names))
        frame = pandas.DataFrame(np.vstack(list(map(densified, data.A))), columns=columns)
        if len(response) == 1 and from_variables.has_all(path, response):
            y, _ = from_variables.response_in(path, [*response], missing=True)
            tail = () if self._fit.baseline is None else (2,)
            if list(map(np.shape, y)) == [(size, *tail) for size in sizes]:
                response = [f"{response[0]} {j}" for j in (1, 2)] if tail else response
                frame[response] = np.concatenate(y).reshape(len(frame), -1)
        self._source = frames.table_of(frame, path, None, False)
        return self._load(response, {})

    def refuse(self, i: int, k: int | str, fault: str, remedy: str = "") -> NoReturn:
        """Raise an error about sample i, in column k of A or in the column named k."""
        name, source = k if isinstance(k, str) else self._names[k], self._source
        if isinstance(source, Table):
            source.refuse(i, find_columns(source, [name])[0], fault, remedy)
        raise refusal(f"{source}, sample {i + 1}, column {name} {fault}", remedy)


def level_places(column: Any, levels: list[str]) -> tuple[Indices, Indices]:
    """Each entry's level or MISSING, and the rows that have a value which is no level."""
    codes, values = factor_of(column)
    places = np.append(places_among(values, levels), MISSING)[codes]
    return places, np.flatnonzero((places == MISSING) & (codes != MISSING))


def _are_places(names: list[str], places: Indices, responses: int) -> bool:
    """Whether names only count the columns, past any responses, as wavelengths do not."""
    return all(
        re.fullmatch(r"column \d+", name)
        or (name.isdecimal() and int(name) - j in range(responses + 2))
        for name, j in zip(names, places.tolist(), strict=True)
    )


def _as_table(data: Data) -> Table:
    pandas = require("pandas", "files")
    if isinstance(data.A, list):
        raise ValueError("loaded data has a list of tasks; stack them, with a column of labels")
    frame = as_pandas(data.A) if is_frame(data.A) else pandas.DataFrame(densified(data.A))
    frame = frame.set_axis(list(map(str, data.feature_names)), axis=1).reset_index(drop=True)
    others = {name: v for name, v in data.extra.items() if np.shape(v) == (len(frame),)}
    if data.y is not None:
        columns = np.asarray(data.y).reshape(len(frame), -1).T
        others |= dict(zip(data.response_names, columns, strict=False))
    frame = frame.assign(**{name: np.asarray(v) for name, v in others.items()})
    if data.sample_ids is not None:
        frame.index = pandas.Index(data.sample_ids, name="id")
    return frames.table_of(frame, name_of(data), None, False)
