"""The columns that a model file lists, set among those that it leaves out.

A column that is not listed holds numbers, has no coefficient, and has lost its name and its mean.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from slep._core.coding import Coding, Levels
from slep._core.features import Features, TaskFeatures
from slep._core.types import Array, Indices, LabelArray
from slep.penalties.index_sets import IndexSets
from slep.saved.entries import Entry
from slep.solve.saving import MOST_BYTES, MOST_FEATURES, check_size

NAMINGS = ("none", "listed", "positions", "positions as text")


class SavedColumns:
    """The columns of a model with n features and k outputs. Record i covers `spans[i]`."""

    def __init__(self, document: Entry, n: int, k: int) -> None:
        self.n, self.k = n, k
        self.count = document["n_columns"].integer(1, MOST_FEATURES)
        self.naming = document["names"].choice(NAMINGS)
        self.on_missing = None
        if not (entry := document["on_missing"]).is_null:
            self.on_missing = entry.choice(("error", "drop", "impute"))
        self.records = document["columns"].entries()
        kinds = ["number"] if self.on_missing is None else ["number", "categorical", "id"]
        self.has_markers = bool(self.records) and self.records[0]["kind"].value == "marker"
        if self.has_markers and self.on_missing is None and self.naming in ("none", "listed"):
            kinds = ["marker"]
        self.levels = [_levels(record, record["kind"].choice(kinds)) for record in self.records]
        self.spans: list[range] = []
        positions, shift = [-1], 0
        for record, levels in zip(self.records, self.levels, strict=True):
            positions.append(record["position"].integer(positions[-1] + 1, self.count - 1))
            width = 1 if levels is None else len(levels)
            self.spans.append(range(positions[-1] + shift, positions[-1] + shift + width))
            shift += width - 1
        if self.count + shift != n:
            raise ValueError(
                f"shape has {n:,} features, but the columns give {self.count + shift:,}"
            )
        self.positions = np.array(positions[1:], np.intp)

    def coef(self) -> Array:
        coef = np.zeros((self.n, self.k))
        for record, span in zip(self.records, self.spans, strict=True):
            if span and not record["coef"].is_null:
                coef[span.start : span.stop] = record["coef"].matrix(len(span), self.k)
        return coef

    def groups(self, entry: Entry) -> IndexSets | None:
        if entry.is_null:
            return None
        spans = dict(zip(self.positions.tolist(), self.spans, strict=True))
        labels: list[Hashable] = []
        members: list[int] = []
        starts = [0]
        for group in entry.entries():
            labels.append(group["name"].name())
            for column in group["columns"].entries():
                if column.integer(0, self.count - 1) not in spans:
                    raise column.fault("the position of a listed column")
                members += spans[column.value]
                if len(members) > MOST_FEATURES:
                    raise ValueError(f"its groups have more than {MOST_FEATURES:,} members")
            starts.append(len(members))
        entry.check_distinct(labels)
        return IndexSets.of_runs(members, starts, labels)

    def features(self) -> TaskFeatures:
        if self.has_markers:
            return self._markers()
        if self.on_missing is None:
            return () if self.naming == "none" else (Features(self._names()),)
        means = self._per_task("means", 1) if self.on_missing == "impute" else []
        levels: list[Levels] = [None] * self.count
        unseen: list[int] = []
        for i, (record, own) in enumerate(zip(self.records, self.levels, strict=True)):
            levels[self.positions[i]] = own
            if own:
                places = dict(zip(own, self.spans[i], strict=True))
                unseen += [places[level.choice(places)] for level in record["unseen"].entries()]
        names = self._names()
        # Each level's feature is called by its column's name too.
        pairs = zip(names[self.positions], self.spans, strict=True)
        if sum(len(str(name)) * len(span) for name, span in pairs) > MOST_BYTES:
            raise ValueError(f"the names of its features have over {MOST_BYTES:,} characters")
        coding = Coding.of(names, levels)
        coding = replace(coding, on_missing=self.on_missing, unseen=tuple(unseen))
        return tuple(replace(coding, fills=own[:, 0]) for own in means) or (coding,)

    def _names(self) -> LabelArray:
        if self.naming == "none":
            return np.arange(self.count).astype(f"U{len(str(self.count))}")
        if self.has_markers:
            return self._texts("name")
        if self.naming != "listed":
            numbers = range(self.count)
            return np.fromiter(numbers if self.naming == "positions" else map(str, numbers), object)
        names = np.full(self.count, None)
        names[self.positions] = np.fromiter((own["name"].name() for own in self.records), object)
        return names

    def _texts(self, key: str) -> LabelArray:
        return texts([record[key] for record in self.records], self.positions, self.count)

    def _markers(self) -> TaskFeatures:
        from slep.genetics.genotypes import MarkerFeatures
        from slep.genetics.markers import Markers

        places = np.full(self.count, np.nan)
        places[self.positions] = [record["base_pair"].number_or_nan() for record in self.records]
        other = None if self.records[0]["other_allele"].is_null else self._texts("other_allele")
        names = self._names()
        markers = Markers(names, self._texts("chromosome"), places, self._texts("allele"), other)
        return tuple(MarkerFeatures(names, markers, own) for own in self._per_task("values", 4))

    def _per_task(self, key: str, width: int) -> list[Array]:
        """n x width numbers for each task, or once if all have the same. The unlisted are NaN."""
        pairs = [pair for pair in zip(self.records, self.spans, strict=True) if pair[1]]
        parts = [record[key].matrix(len(span) * width, self.k) for record, span in pairs]
        values = np.concatenate([np.empty((0, self.k)), *parts])
        tasks = 1 if (values == values[:, :1]).all() else self.k
        check_size(self.n, self.k, tasks)
        whole: Any = np.full((tasks, self.n, width), np.nan)
        features = [j for _, span in pairs for j in span]
        whole[:, features] = values.T[:tasks].reshape(tasks, len(features), width)
        return list(whole)


def _levels(record: Entry, kind: str) -> Levels:
    if kind != "categorical":
        return () if kind == "id" else None
    entry = record["levels"]
    if not (levels := tuple(level.text() for level in entry.entries())):
        raise entry.fault("a list of at least one level")
    entry.check_distinct(levels)
    return levels


def texts(entries: list[Entry], positions: Indices, length: int) -> LabelArray:
    """An array with these texts at the positions. Each of its entries is as wide as the longest."""
    longest = max(entries, key=lambda entry: len(entry.text()))
    if len(longest.value) * length > MOST_BYTES:
        raise longest.fault(f"at most {MOST_BYTES // length:,} characters long")
    array = np.zeros(length, f"U{max(len(longest.value), 1)}")
    array[positions] = [entry.value for entry in entries]
    return array
