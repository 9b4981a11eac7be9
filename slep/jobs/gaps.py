"""What a fit will drop and impute."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.display import counted
from slep._core.labels import is_pandas
from slep._core.levels import is_numeric
from slep._core.missing import Gaps, missing_in
from slep._core.raw import as_matrices, completed
from slep._core.types import LabelArray, MatrixLike
from slep.files import Data
from slep.files.messages import listed
from slep.jobs.inputs import blanked, blocks_of
from slep.jobs.result import Facts


def survey(data: Data, on_missing: str, needed: Mapping[str, LabelArray]) -> Facts:
    """Count what is missing. Blank the response of dropped samples, so they add no class.

    `needed` has, under their descriptions, the other values without which a sample is dropped.
    """
    blocks, has_cells = blocks_of(data), isinstance(data.A, list)
    responses = list(data.y) if has_cells else [data.y]
    if len(responses) != len(blocks):
        return {}  # the solver says so
    suffixes = [f"[{i}]" if has_cells else "" for i in range(len(blocks))]
    names = np.array(list(map(str, data.feature_names)), object)
    if all(map(is_pandas, blocks)):
        is_suspect = np.any(list(map(_may_have_gaps, blocks)), axis=0)
        is_suspect[is_suspect.argmin()] = True  # a table needs one feature
        blocks, names = [block.iloc[:, is_suspect] for block in blocks], names[is_suspect]
    matrices, coding = as_matrices(list(blocks), [f"A{suffix}" for suffix in suffixes])
    if coding is not None and not coding.goes_by_column:
        coding = Coding.of(names, coding.levels)
    given = dropped = unweighted = 0
    causes, imputed = Counter[str](), Counter[str]()
    for i, (A, y, suffix) in enumerate(zip(matrices, responses, suffixes, strict=True)):
        causes["the response"] += int(missing_in(y).reshape(len(y), -1).all(axis=1).sum())
        for cause, values in needed.items():
            is_absent: Any = missing_in(values).reshape(len(values), -1).any(axis=1)
            if is_absent.any() and len(y) == len(values):
                y, causes[cause] = blanked(y, is_absent), int(is_absent.sum())
        part = completed(A, y, coding, on_missing, suffix)
        is_dropped = np.zeros(A.shape[0], bool)
        if part.kept is not None:
            is_dropped = ~np.isin(np.arange(A.shape[0]), part.kept)
            responses[i] = blanked(y, is_dropped)
        given, dropped = given + len(is_dropped), dropped + int(is_dropped.sum())
        unweighted += 0 if part.is_observed is None else int((~part.is_observed).sum())
        if coding is not None and (gaps := Gaps.of(A)) is not None:
            columns = coding.column_of[gaps.columns]
            is_first = gaps.columns == coding.starts[columns]  # a categorical has several
            if on_missing == "drop":
                causes.update(names[columns[is_first]])
            else:
                imputed.update(names[columns[is_first & ~is_dropped[gaps.rows]]])
    data.y = responses if has_cells else responses[0]
    facts: Facts = {}
    if dropped:
        facts["dropped"] = (
            f"{counted(dropped, 'sample')}, which leaves {given - dropped:,}, for missing values "
            f"in {_by_column(causes)}"
        )
    if imputed:
        facts["imputed"] = f"{counted(imputed.total(), 'value')}, in {_by_column(imputed)}"
    if unweighted:
        facts["not counted"] = f"{counted(unweighted, 'missing value')} among the responses"
    return facts or {"missing values": "none"}


def _may_have_gaps(frame: MatrixLike) -> NDArray[np.bool_]:
    """A quick test of each column, so that only those that may have gaps are coded."""
    return frame.isna().any().to_numpy() | [not is_numeric(kind) for kind in frame.dtypes]


def _by_column(counts: Counter[str]) -> str:
    return listed((f"{name:.50} ({size:,})" for name, size in (+counts).most_common()), 5)
