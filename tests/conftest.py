import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from octave_session import octave, octave_setup  # noqa: F401

# For the benchmarks' problem makers. It comes last, so that an installed slep is the one tested.
sys.path.append(str(Path(__file__).parent.parent))
# A shell starts background jobs with Ctrl-C ignored, and the tests of it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
