"""The numbers that PLINK writes for a missing value: -9, and 0 in a status of 1 and 2."""

from typing import Literal, TypeAlias

import numpy as np

from slep._core.types import Array
from slep._ext.core.arguments import choice, real_array

Zero: TypeAlias = Literal["missing", "count"] | None

PLINKS_CODE = -9


def has_plinks_codes(column: Array) -> bool:
    """1 and 2, and nothing else but the 0 or -9 that PLINK writes where it knows neither."""
    return set(column[~np.isnan(column)].tolist()) - {0, PLINKS_CODE} == {1, 2}


def without_code(values: Array, missing: float | None, name: str) -> Array:
    """The values with NaN for the code `missing`. If that is not given, -9 is ambiguous."""
    if missing is None:
        if (values == PLINKS_CODE).any():
            raise ValueError(
                f"{name} holds -9; set missing=-9 if this is PLINK's code for a missing value, or "
                "missing=np.nan if every number is a value"
            )
        return values
    if (code := real_array(missing, "missing")).size != 1:
        raise ValueError(f"missing is {missing!r:.60}; it must be one number, or NaN for none")
    return np.where(values == code.item(), np.nan, values)


def decoded_traits(Y: Array, names: tuple[str, ...], missing: float | None, zero: Zero) -> Array:
    """The traits with NaN for each missing value, by the arguments of `associate`."""
    if zero is not None:
        choice(zero, "zero", ("missing", "count"))
    Y = without_code(Y, missing, "values").copy()
    if zero is None and missing is not None and np.isnan(missing):
        return Y
    for name, column in zip(names, Y.T, strict=True):
        if zero == "count" or 0 not in column or not has_plinks_codes(column):
            continue
        if zero is None:
            raise ValueError(
                f'values holds 0, 1 and 2 for the trait {name!r}; set zero="missing" if this is '
                'PLINK\'s status (1 control, 2 case, 0 missing), or zero="count" if 0 is a value'
            )
        column[column == 0] = np.nan
    return Y
