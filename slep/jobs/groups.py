"""The groups of features that a job names."""

import os
from typing import NamedTuple

import numpy as np

from slep.files import Data, Table, cells, read_table
from slep.files.messages import listed
from slep.jobs.requests.fitting import FittingJob
from slep.jobs.wording import phrase
from slep.penalties.index_sets import IndexSets


class Grouping(NamedTuple):
    groups: IndexSets | None = None
    weights: list[float] | None = None


def variable_of(job: FittingJob) -> str | None:
    """The name of the variable of the data that has the groups, if that is where they are."""
    source = job.groups
    if not isinstance(source, str) or source.isdecimal():
        return None
    return None if os.path.isfile(source) or os.path.splitext(source)[1] else source


def read_groups(job: FittingJob, data: Data, must_cover: bool) -> Grouping:
    """They `must_cover` the features if no other term of the penalty does."""
    source, n = job.groups, len(data.feature_names)
    if source is None:
        return Grouping()
    if isinstance(source, Table):
        return _from_table(source, data, must_cover)
    if not isinstance(source, str | int):
        return Grouping(IndexSets(source))
    if isinstance(source, str) and source in data.extra:
        value = data.extra[source]
        if isinstance(value, list) and not all(isinstance(entry, str) for entry in value):
            return Grouping(IndexSets([np.ravel(members) - 1.0 for members in value]))
        return Grouping(IndexSets(np.ravel(value)))
    if isinstance(source, str) and not source.isdecimal():
        return _from_table(read_table(source, encoding=job.encoding), data, must_cover)
    if not 0 < int(source) <= n:
        raise ValueError(phrase(f"$groups is {source}; a block holds from 1 to all {n} features"))
    return Grouping(IndexSets(np.arange(n) // int(source)))


def _from_table(table: Table, data: Data, must_cover: bool) -> Grouping:
    """One row for each member of each group, so that groups may nest or overlap."""
    if "feature" not in table or "group" not in table:
        raise ValueError(f"{table.source} needs a header that names the columns feature and group")
    names, column = list(map(str, data.feature_names)), table.find("feature")
    places = {spelt(name): j for spelt in (cells.folded, str) for j, name in enumerate(names)}
    labels = table.text(table.find("group"))
    rows: dict[str, list[int]] = {}
    features = []
    for i, (name, label) in enumerate(zip(table.text(column), labels, strict=True)):
        features.append(places.get(name, places.get(cells.folded(name), -1)))
        if features[-1] < 0:
            table.refuse(i, column, f"holds {name!r}, which is not among {listed(names, 5)}")
        rows.setdefault(cells.folded(label), []).append(i)
    members = np.array(features)
    if must_cover and (free := [names[j] for j in np.setdiff1d(range(len(names)), members)]):
        raise ValueError(
            f"{table.source} puts the features {listed(free)} in no group; add a row for each. In "
            "a column named weight, 0 leaves a group unpenalised and inf keeps it out"
        )
    groups = IndexSets([np.unique(members[group]) for group in rows.values()])
    return Grouping(groups, _weights(table, list(rows.values())) if "weight" in table else None)


def _weights(table: Table, groups: list[list[int]]) -> list[float]:
    column = table.find("weight")
    weights = []
    for i, text in enumerate(table.text(column)):
        is_infinite = cells.folded(text) in ("inf", "infinity")
        weights.append(np.inf if is_infinite else cells.number(text, table.decimal))
        if not weights[i] >= 0:
            table.refuse(i, column, f"holds {text!r}; a weight is a number of at least 0, or inf")
    for first, *others in groups:
        for i in others:
            if weights[i] != weights[first]:
                table.refuse(i, column, f"differs from row {table.rows[first]} of the same group")
    return [weights[group[0]] for group in groups]
