import subprocess
import sys
from pathlib import Path

import pytest

import slep
from slep._core.names import PUBLIC, SUBPACKAGES


def run(script, folder):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", [*PUBLIC, *SUBPACKAGES])
def test_a_public_name_loads_has_help_and_is_shown_to_type_checkers(name):
    assert getattr(slep, name).__doc__
    source = Path(slep.__file__).read_text()
    assert f"import {name} as" in source or f"from slep.{PUBLIC[name]} import *" in source


def test_every_public_function_loads_with_numpy_and_scipy_alone(tmp_path):
    extras = "sklearn matplotlib joblib threadpoolctl tqdm pandas bed_reader h5py dask PySide6"
    done = run(
        f"import sys; sys.modules.update(dict.fromkeys({extras!r}.split())); from slep import *\n"
        "import slep; assert slep.fit([[1.0], [2.0]], [1, 3], slep.penalties.L1(), 0.1).converged\n"
        "slep.estimators",
        tmp_path,
    )
    assert 'pip install "slep[estimators]"' in done.stderr.splitlines()[-1]
