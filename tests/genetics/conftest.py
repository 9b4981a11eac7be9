import sys
from pathlib import Path

import numpy as np
import pytest

# For the simulations and baselines in benchmarks/.
sys.path.append(str(Path(__file__).parents[2]))


@pytest.fixture
def counts(rng):
    """61 samples at 90 linked markers, with NaN for a twentieth of the calls."""
    from benchmarks.genetics.recipes import linked_counts

    calls = linked_counts(rng, 61, 90, block=6)
    return np.where(rng.random(calls.shape) < 0.05, np.nan, calls)


@pytest.fixture
def imputed(counts):
    return np.where(np.isnan(counts), np.nanmean(counts, axis=0), counts)


@pytest.fixture
def traits(imputed, rng):
    effects = np.zeros((90, 3))
    effects[[10, 50]] = [[1.5, 1.5, -1.5], [1, 0, 0]]
    return 5 + imputed @ effects + 0.5 * rng.standard_normal((61, 3))
