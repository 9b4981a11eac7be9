"""The groups of features that a job names."""

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core import cells
from slep._core.display import counted
from slep._core.features import taken
from slep._core.labels import Labels
from slep.files import Data, Table, read_gmt, read_table
from slep.files.messages import listed
from slep.jobs.choices import are_gene_sets
from slep.jobs.inputs import blocks_of
from slep.jobs.requests.model import FittingJob
from slep.jobs.result import Facts
from slep.jobs.wording import phrase
from slep.penalties.index_sets import IndexSets


class Grouping(NamedTuple):
    groups: IndexSets | None = None
    weights: list[float] | None = None


def variable_of(source: object) -> str | None:
    """The name of a variable of the data, if that is what a setting such as the groups gives."""
    if not isinstance(source, str) or source.isdecimal():
        return None
    return None if os.path.isfile(source) or os.path.splitext(source)[1] else source


def gene_sets(
    job: FittingJob, data: Data, free: list[int]
) -> tuple[IndexSets | None, list[int], Facts]:
    """The gene sets, if the groups come from a .gmt file.

    The data loses the features that are neither in a set nor `free`, which get new places.
    """
    if not are_gene_sets(job.groups):
        return None, free, {}
    names = list(map(str, data.feature_names))
    sets = IndexSets(read_gmt(str(job.groups), names, encoding=job.encoding))
    is_kept = np.isin(names, list(map(str, sets.mentioned or ())))
    is_kept[free] = True
    if is_kept.all():
        return sets, free, {}
    kept, out = np.flatnonzero(is_kept), [names[j] for j in np.flatnonzero(~is_kept)]
    blocks = [taken(block, kept) for block in blocks_of(data)]
    data.A = blocks if isinstance(data.A, list) else blocks[0]
    data.feature_names = [data.feature_names[j] for j in kept.tolist()]
    return sets, kept.searchsorted(free).tolist(), {"in no set": kept_out(out)}


def kept_out(names: Labels) -> str:
    return f"{counted(len(names), 'feature')}, kept out of the model: {listed(names, 5)}"


def read_groups(job: FittingJob, data: Data, needed: NDArray[np.bool_]) -> Grouping:
    """The `needed` features must be in a group, since no other term of the penalty has them."""
    source, n = job.groups, len(data.feature_names)
    if source is None:
        return Grouping()
    if isinstance(source, Table):
        return _from_table(source, data, needed)
    if not isinstance(source, str | int):
        return Grouping(IndexSets(source))
    if isinstance(source, str) and source in data.extra:
        value = data.extra[source]
        if isinstance(value, list) and not all(isinstance(entry, str) for entry in value):
            return Grouping(IndexSets({i: np.ravel(v) - 1.0 for i, v in enumerate(value, 1)}))
        return Grouping(IndexSets(np.ravel(value)))
    if isinstance(source, str) and not source.isdecimal():
        return _from_table(read_table(source, encoding=job.encoding), data, needed)
    if not 0 < int(source) <= n:
        raise ValueError(phrase(f"$groups is {source}; a block holds from 1 to all {n} features"))
    return Grouping(IndexSets(np.arange(n) // int(source) + 1))


def by_position(groups: IndexSets, names: Labels, free: list[int]) -> IndexSets:
    """Groups that go by name need not mention the unpenalised features."""
    if groups.mentioned is None:
        return groups
    spoken = set(groups.mentioned)
    if not spoken <= set(names):  # as features that have numbers for names
        names = list(map(str, names))
    own = np.delete(np.arange(len(names)), [j for j in free if names[j] not in spoken])
    sets = groups.arranged([names[j] for j in own.tolist()])
    return IndexSets.of_runs(own[sets.members], sets.starts, sets.labels)


def check_disjoint(groups: IndexSets, names: Labels, penalty: str) -> None:
    groups.check_size(len(names))
    j = int(np.bincount(groups.members, minlength=1).argmax())
    owners = np.arange(len(groups)).repeat(groups.sizes)[groups.members == j]
    if len(set(owners)) > 1:
        labels = [groups.labels[i] if groups.labels else i for i in owners]
        raise ValueError(
            phrase(
                f"the groups overlap, as {{}} is in {{}}, but $penalty {penalty} needs disjoint "
                "ones; use $penalty latent-group to choose among them, or tree if they nest",
                names[j],
                listed(labels, 3),
            )
        )


def _from_table(table: Table, data: Data, needed: NDArray[np.bool_]) -> Grouping:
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
    if free := [names[j] for j in np.setdiff1d(np.flatnonzero(needed), members)]:
        raise ValueError(
            f"{table.source} puts the features {listed(free)} in no group; add a row for each. In "
            "a column named weight, 0 leaves a group unpenalised and inf keeps it out"
        )
    groups = IndexSets({labels[group[0]]: np.unique(members[group]) for group in rows.values()})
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
