"""The offset that a job names, as itself or as an exposure."""

import re

import numpy as np

from slep._core.display import counted
from slep._core.offsets import read_offset
from slep._core.types import Array
from slep.files import Data
from slep.jobs.result import Facts
from slep.jobs.wording import phrase


def offset_of(data: Data, name: str) -> Array:
    """One number per sample or one row of them, with NaN for a missing one."""
    if isinstance(data.A, list):
        raise ValueError(
            phrase("{} cannot be used with a cell array; stack the tasks, with $tasks", name)
        )
    return one_per_sample(data.extra[name], data.A.shape[0], name)


def one_per_sample(values: Array, m: int, name: str) -> Array:
    """MATLAB may have it as a row."""
    return read_offset(np.ravel(values) if np.size(values) == m else values, m, name)


def logarithm(exposure: Array, name: str) -> Array:
    """-inf for no exposure."""
    if (is_negative := exposure < 0).any():
        raise ValueError(
            phrase(
                f"the exposure {{}} holds {exposure[is_negative][0]:g}, but must be at least 0; if "
                "it is a logarithm already, fit with $offset",
                name,
            )
        )
    with np.errstate(divide="ignore"):
        return np.log(exposure)


def without_unexposed(data: Data, logs: Array, name: str) -> tuple[Array, Facts]:
    """A sample with no exposure and no count says nothing, so it gets the weight 0."""
    is_idle = (logs == -np.inf).reshape(len(logs), -1).any(axis=1)
    if not is_idle.any() or len(data.y) != len(logs):
        return logs, {}
    if len(faults := np.flatnonzero(is_idle & (data.y > 0).reshape(len(logs), -1).any(axis=1))):
        raise ValueError(
            f"the exposure {name} is 0 in sample {faults[0] + 1}, whose count is above 0; correct "
            "one of the two"
        )
    data.weights = ~is_idle * 1.0 if data.weights is None else (data.weights.T * ~is_idle).T
    fact = f"{counted(int(is_idle.sum()), 'sample')}, left out since {name} is 0"
    return np.where(logs == -np.inf, 0, logs), {"no exposure": fact}


def exposure_name(column: str) -> str:
    """What a model calls the offset that this exposure gave."""
    return f"log({column})"


def exposure_in(name: str) -> str | None:
    """The reverse of `exposure_name`."""
    found = re.fullmatch(r"log\((.+)\)", name)
    return found[1] if found else None
