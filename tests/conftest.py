import os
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

collect_ignore = []


def pytest_addoption(pluginmanager):
    """Without Qt's system libraries, pytest-qt would stop the whole run."""
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError:
        if os.environ.get("SLEP_REQUIRE_QT"):
            raise
        pluginmanager.set_blocked("pytest-qt")
        collect_ignore.append("workbench")


@pytest.fixture
def rng():
    return np.random.default_rng(0)
