"""Synthetic designs and responses."""

import numpy as np
import scipy.signal


def correlated_design(rng: np.random.Generator, m: int, n: int, correlation: float) -> np.ndarray:
    """Standard normal entries in C order, with AR(1) correlation along the columns."""
    noise = rng.standard_normal((m, n))
    noise[:, 1:] *= np.sqrt(1 - correlation**2)
    return scipy.signal.lfilter([1], [1, -correlation], noise, axis=1)


def with_noise(rng: np.random.Generator, signal: np.ndarray) -> np.ndarray:
    """The signal, plus normal noise a third its size."""
    return signal + signal.std() / 3 * rng.standard_normal(signal.shape)
