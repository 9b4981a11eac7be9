"""Read an offset: a known part of each linear predictor, such as the logarithm of an exposure."""

import numpy as np

from slep._core.types import Array, PerSample
from slep._ext.core.arguments import real_array


def read_offset(offset: PerSample, m: int, name: str) -> Array:
    """One number per sample, or one row of them. A single number stands for all samples."""
    values = real_array(offset, name)
    if values.ndim == 0:
        return np.full(m, values)
    if values.ndim > 2 or len(values) != m:
        raise ValueError(
            f"{name} has shape {values.shape} but A has {m} rows; give one number per sample"
        )
    return values.ravel() if values.size == m else values


def need_offset(offset: PerSample | None, has_offset: bool) -> None:
    """Raise a ValueError if the model has an offset and the new samples have none."""
    if offset is None and has_offset:
        raise ValueError(
            "the model was fitted with an offset, so give that of the new samples too. With "
            "offset=0 a Poisson model predicts the rate per unit of exposure"
        )


def check_offset(offset: Array, k: int, name: str) -> None:
    """Raise a ValueError unless the offset is finite and suits k predictors per sample."""
    if not (is_finite := np.isfinite(offset)).all():
        hint = "; a sample with no exposure must be left out" if (offset == -np.inf).any() else ""
        raise ValueError(f"{name} holds {offset[~is_finite][0]}, but must be finite{hint}")
    if offset.ndim == 2 and offset.shape[1] != k:
        raise ValueError(
            f"{name} has {offset.shape[1]} columns, but the model has {k} per sample; give one "
            "per response or class"
        )
