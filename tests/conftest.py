import sys
from pathlib import Path

import numpy as np
import pytest

# For the benchmarks' problem makers. It comes last, so that an installed slep is the one tested.
sys.path.append(str(Path(__file__).parent.parent))


@pytest.fixture
def rng():
    return np.random.default_rng(0)
