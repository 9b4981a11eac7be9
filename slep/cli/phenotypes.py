"""The table of traits that associate takes."""

from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np

from slep._types import Array
from slep._warnings import warn_caller
from slep.cli import flags
from slep.cli.terminal import count
from slep.files import Table, cells, read_table
from slep.files.from_tables import find_columns
from slep.files.messages import listed

# A covariate of words with more levels than this is more likely an ID.
_MOST_LEVELS = 100


class Phenotypes(NamedTuple):
    ids: Any
    traits: list[str]
    values: Array
    covariates: Array | None


def read_phenotypes(arguments: Namespace) -> Phenotypes:
    table = read_table(arguments.phenotypes, **flags.layout(arguments))
    keys = find_columns(table, arguments.id) if arguments.id else _id_columns(table)
    adjusted = find_columns(table, arguments.covariates or ())
    taken = {*keys, *adjusted, *(() if arguments.traits else table.identifiers() + table.remarks())}
    candidates = find_columns(table, arguments.traits or ()) or range(len(table.names))
    traits = [j for j in candidates if j not in taken]
    if not traits:
        raise ValueError(f"{table.source} has no column of traits, only {listed(table.names)}")
    if words := [table.names[j] for j in traits if table.is_text(j)]:
        raise ValueError(
            f"{table.source} has words in {listed(words)}; name the traits with --traits, or give "
            "such a column to --covariates"
        )
    ids = np.column_stack([table.text(j) for j in keys])
    covariates = [_covariate(table, j, arguments.missing) for j in adjusted]
    return Phenotypes(
        ids if len(keys) > 1 else ids[:, 0],
        [table.names[j] for j in traits],
        _numbers(table, traits, arguments.missing),
        np.hstack(covariates) if covariates else None,
    )


def _id_columns(table: Table) -> list[int]:
    """As PLINK has them, which without a header is FID and IID; or else the one of IDs."""
    if not table.has_header:
        return [0, 1] if len(table.names) > 2 else [0]
    named = [name for name in ("FID", "#FID", "IID", "#IID") if name in table]
    if named and "IID" in named[-1]:
        return find_columns(table, named)
    found = table.identifiers() or [0]
    if len(found) > 1 and "id" not in table:
        names = listed(table.names[j] for j in found)
        raise ValueError(f"{table.source} has IDs in {names}; set --id to the one of the .fam file")
    return found if len(found) == 1 else [table.find("id")]


def _numbers(table: Table, columns: list[int], code: float) -> Array:
    values = table.numbers(columns, missing=True)
    values[values == code] = np.nan
    _warn_of_missing(table, columns, np.isnan(values))
    return values


def _covariate(table: Table, j: int, code: float) -> Array:
    """Words, such as M and F, give one column of 0 and 1 for each but the first."""
    if not table.is_text(j):
        return _numbers(table, [j], code)
    words = np.array([cells.folded(word) for word in table.text(j, missing=True)])
    missing = np.array([cells.is_missing(word) for word in words])[:, None]
    levels = np.unique(words[~missing[:, 0]])
    if not 1 < len(levels) <= _MOST_LEVELS:
        raise ValueError(
            f"the covariate {table.names[j]} has {count(len(levels), 'level')}; it needs from 2 "
            f"to {_MOST_LEVELS}"
        )
    _warn_of_missing(table, [j], missing)
    return np.where(missing, np.nan, words[:, None] == levels[1:])


def _warn_of_missing(table: Table, columns: list[int], missing: Any) -> None:
    if total := np.count_nonzero(missing):
        i, k = np.argwhere(missing)[0]
        others = f", the first of {total:,}" * bool(total > 1)
        warn_caller(f"{table.place(i, columns[k])} is taken as a missing value{others}")
