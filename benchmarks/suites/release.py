"""Against version 0.1.0 of slep, on workloads where no other package is near.

RELEASE_PYTHON names the Python of an environment in which that version is installed.
"""

import json
import os
import subprocess
from dataclasses import asdict
from functools import partial

import numpy as np

from benchmarks import release_calls
from benchmarks.harness import Comparison


def measure(name, settings):
    arguments = release_calls.__file__, name, json.dumps(asdict(settings))
    output = subprocess.check_output([os.environ["RELEASE_PYTHON"], *arguments])
    theirs, expected = json.loads(output)
    ours, numbers = release_calls.timed(name, settings)
    _, target, difference = release_calls.CALLS[name]
    np.testing.assert_allclose(numbers, expected, rtol=difference)
    return Comparison("0.1.0", theirs, ours, target)


def workloads(settings):
    if "RELEASE_PYTHON" in os.environ:
        for name in release_calls.CALLS:
            yield name, partial(measure, name, settings)
