"""The table of traits that associate takes."""

from itertools import compress, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core import cells
from slep._core.display import counted
from slep._core.levels import as_level, is_numeric
from slep._core.types import Array, LabelArray
from slep._core.warnings import warn_caller
from slep.files import Table, read_table
from slep.files.compression import content_of
from slep.files.data import as_list
from slep.files.formats import format_of
from slep.files.from_tables import find_columns
from slep.files.messages import listed, refusal
from slep.genetics.missing_codes import has_plinks_codes
from slep.genetics.statuses import case_among
from slep.jobs.requests.association import AssociationJob

# A covariate of words with more levels than this is more likely an ID.
_MOST_LEVELS = 100
_PARENTS = ("PAT", "MAT"), ("father", "mother")
# A .fam file has the family, the individual, the parents, this column, and then the traits.
_PEDIGREE_SEX = 4


class Phenotypes(NamedTuple):
    ids: NDArray[np.str_]
    traits: list[str]
    values: LabelArray
    covariates: Array | None


def read_phenotypes(job: AssociationJob) -> Phenotypes:
    source = job.phenotypes
    table = source if isinstance(source, Table) else _read(Path(source), job.layout)
    keys = find_columns(table, as_list(job.id)) if job.id else _id_columns(table)
    adjusted = find_columns(table, as_list(job.covariates))
    taken = {*keys, *adjusted, *(() if job.traits else _descriptions(table, keys))}
    candidates = find_columns(table, as_list(job.traits)) or range(len(table.names))
    traits = [j for j in candidates if j not in taken]
    if not traits:
        raise ValueError(f"{table.source} has no column of traits, only {listed(table.names)}")
    _check_words(table, traits, job)
    ids = np.column_stack([table.text(j) for j in keys])
    covariates = [_covariate(table, j, job.missing) for j in adjusted]
    return Phenotypes(
        ids if len(keys) > 1 else ids[:, 0],
        [table.names[j] for j in traits],
        _values(table, traits, job),
        np.hstack(covariates) if covariates else None,
    )


def _read(path: Path, layout: dict[str, Any]) -> Table:
    """As in PLINK, any white space may separate, and lines with ## may come before the header."""
    if format_of(path) != "text" or layout["separator"] not in (None, " "):
        return read_table(path, **layout)
    lines = content_of(path).splitlines()
    comments = sum(1 for _ in takewhile(lambda line: line.startswith(b"##"), lines))
    if layout["header"] is None:
        layout["header"] = 0 if _is_fam(path) else comments + 1 if comments else None
    if _is_spaced(lines[max((layout["header"] or 0) - 1, 0) :]):
        layout["separator"] = " "
    table = read_table(path, **layout)
    rows = [lines[row - 1] for row in table.rows if row <= len(lines)]
    if layout["separator"] or not any(mark in row for row in rows for mark in b"\t,;|"):
        _check_full_rows(table)
    return table


def _is_spaced(lines: list[bytes]) -> bool:
    """Whether white space cuts all lines alike, and into more cells than tabs alone do."""
    filled = [line for line in lines if line.strip()]
    widths = {len(line.split()) for line in filled}
    tabbed = {line.count(b"\t") + 1 for line in filled}
    if len(widths) != 1 or any(mark in filled[0] for mark in b",;|"):
        return False
    return len(tabbed) > 1 or max(tabbed) < max(widths)


def _check_full_rows(table: Table) -> None:
    """Spaces cannot show which cell is empty, so those after it would move to the wrong trait."""
    last = len(table.names) - 1
    if "" in (texts := table.text(last, missing=True)):
        raise ValueError(
            f"{table.source}, row {table.rows[texts.index('')]} has too few cells; where spaces "
            "separate them, write NA for a missing value"
        )


def _is_fam(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".fam"


def _is_pedigree(table: Table) -> bool:
    """Whether it starts with the columns of a .fam file, as a .psam without a header does too."""
    return not table.has_header and Path(table.source).suffix.lower() in (".fam", ".psam")


def _is_sex(table: Table, j: int) -> bool:
    return j == _PEDIGREE_SEX if _is_pedigree(table) else cells.folded(table.names[j]) == "sex"


def _descriptions(table: Table, keys: list[int]) -> list[int]:
    """The columns that say who a sample is. They are traits only if `traits` names them."""
    if _is_pedigree(table):
        return list(range(_PEDIGREE_SEX + 1))
    names = ["SID", *(name for pair in _PARENTS if all(n in table for n in pair) for name in pair)]
    found = find_columns(table, [name for name in (*names, "sex") if name in table])
    family = [0] if keys == [1] and not table.has_header else []
    return found + family + table.identifiers() + table.remarks()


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
        raise refusal(
            f"{table.source} has IDs in {names}", "set $id to the column that matches the .fam file"
        )
    return found if len(found) == 1 else [table.find("id")]


def _numbers(table: Table, columns: list[int], code: float) -> Array:
    values = table.numbers(columns, missing=True)
    values[values == code] = np.nan
    return values


def _words(table: Table, j: int, code: float) -> list[str]:
    """Column j as text, with "" for a missing value."""
    texts = table.text(j, missing=True)
    return ["" if cells.is_missing(text) or text == as_level(code) else text for text in texts]


def _has_words(table: Table, j: int, code: float) -> bool:
    """Whether column j has text, and no number except the code for a missing value."""
    column = table.column(j)
    if is_numeric(column.dtype):
        return False
    distinct = [cell for cell in column.unique().tolist() if cells.text_of(cell) != as_level(code)]
    return not any(map(cells.is_number, distinct)) and any(map(cells.is_word, distinct))


def _check_words(table: Table, traits: list[int], job: AssociationJob) -> None:
    """Two words make a trait if it is asked for, or if they tell cases from controls."""
    cases, is_asked = (
        [cells.folded(str(word)) for word in as_list(job.case)],
        job.traits or len(traits) == 1,
    )
    for j in (j for j in traits if _has_words(table, j, job.missing)):
        words = {cells.folded(word): word for word in _words(table, j, job.missing) if word}
        if len(words) != 2 or not (is_asked or case_among(words, cases)):
            remedy = "name the traits with $traits, or give such a column to $covariates"
            shown = listed(sorted(words.values()), 5)
            raise refusal(
                f"{table.source} has words in {table.names[j]}: {shown}",
                "a trait needs numbers, or two words for cases and controls"
                if is_asked
                else remedy,
            )


def _values(table: Table, traits: list[int], job: AssociationJob) -> LabelArray:
    is_text = np.array([_has_words(table, j, job.missing) for j in traits])
    values = np.empty((len(table.rows), len(traits)), object if is_text.any() else float)
    if numeric := list(compress(traits, ~is_text)):
        values[:, ~is_text] = _traits(table, numeric, job.missing, job.zero)
    if worded := list(compress(traits, is_text)):
        values[:, is_text] = words = np.transpose([_words(table, j, job.missing) for j in worded])
        _warn_of_missing(table, worded, words == "")
    return values


def _traits(table: Table, columns: list[int], code: float, zero: str | None) -> Array:
    values = _numbers(table, columns, code)
    # The code answers the question too, if it is 0 or says that no number is missing.
    zero = zero or ("missing" if code == 0 else "count" if np.isnan(code) else None)
    for j, column in zip(columns, values.T, strict=True):
        if not has_plinks_codes(column):
            continue
        if zero == "missing" or _is_sex(table, j):
            column[column <= 0] = np.nan
        elif zero is None and 0 in column:
            table.refuse(
                int(np.argmax(column == 0)),
                j,
                "holds 0 in a trait of 0, 1 and 2",
                "set $zero missing if this is PLINK's status (1 control, 2 case, 0 missing), or "
                "$zero count if 0 is a value",
            )
    _warn_of_missing(table, columns, np.isnan(values))
    return values


def _covariate(table: Table, j: int, code: float) -> Array:
    """Words such as M and F, or a factor, give one column of 0 and 1 for each but the first."""
    if not (_has_words(table, j, code) or table.is_factor(j)):
        values = _numbers(table, [j], code)
        if _is_sex(table, j) and has_plinks_codes(values[:, 0]):
            values[values <= 0] = np.nan
        _warn_of_missing(table, [j], np.isnan(values))
        return values
    words = np.array([cells.folded(word) for word in _words(table, j, code)])
    missing = (words == "")[:, None]
    levels = np.unique(words[~missing[:, 0]])
    if not 1 < len(levels) <= _MOST_LEVELS:
        raise ValueError(
            f"the covariate {table.names[j]} has {counted(len(levels), 'level')}; it needs from 2 "
            f"to {_MOST_LEVELS}"
        )
    _warn_of_missing(table, [j], missing)
    return np.where(missing, np.nan, words[:, None] == levels[1:])


def _warn_of_missing(table: Table, columns: list[int], missing: NDArray[np.bool_]) -> None:
    if total := np.count_nonzero(missing):
        i, k = np.argwhere(missing)[0]
        others = f", the first of {total:,}" if total > 1 else ""
        warn_caller(f"{table.place(i, columns[k])} is taken as a missing value{others}")
