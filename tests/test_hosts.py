"""slep inside a host such as MATLAB: few packages, odd streams, and a Python that is embedded."""

import io
import shlex
import site
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import slep
from slep._core.extras import require
from slep.cli import terminal
from slep.jobs import Progress
from slep.solve import progress

LIST_MEMBERS = """
import sys
extras = "sklearn matplotlib joblib threadpoolctl tqdm pandas bed_reader h5py dask python_calamine"
sys.modules.update(dict.fromkeys(extras.split()))
import importlib, inspect, pkgutil, pydoc, slep
found = pkgutil.walk_packages(slep.__path__, "slep.", onerror=lambda name: None)
for name in ["slep", *(module.name for module in found if module.ispkg)]:
    if name != "slep.estimators":
        package = importlib.import_module(name)
        text = pydoc.plain(pydoc.render_doc(package))
        print(name, len(inspect.getmembers(package)), "LeastR(" in text)
"""


def test_help_lists_every_package_with_numpy_and_scipy_alone(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", LIST_MEMBERS], cwd=tmp_path, text=True)
    listed = {name: shows for name, _, shows in map(str.split, output.splitlines())}
    assert listed["slep"] == "True"
    assert {"slep.plot", "slep.genetics", "slep.files", "slep.jobs"} <= set(listed)


def test_with_scikit_learn_the_estimators_are_listed():
    assert "estimators" in dir(slep)


class OnlyWrite:
    def write(self, text):
        pass


def closed():
    (stream := io.StringIO()).close()
    return stream


A = np.random.default_rng(0).standard_normal((24, 6))
Y = A[:, 0] + A[:, 1]
L1 = slep.penalties.L1()
OPTS = {"rFlag": 1, "random_state": 0}
ROUTINES = {
    "kFoldCV": lambda: slep.kFoldCV(3, A, Y, [0.1, 0.5], [], OPTS, "LeastR"),
    "leave1OutCV": lambda: slep.leave1OutCV(A, Y, [0.1], [], {"rFlag": 1}, "LeastR"),
    "cross_validate": lambda: slep.cross_validate(A, Y, L1, random_state=0).scores,
    "stability": lambda: slep.stability_selection(A, Y, L1, random_state=0).scores,
}


@pytest.mark.parametrize("stream", [OnlyWrite(), None, closed()], ids=["write", "None", "closed"])
@pytest.mark.parametrize("routine", ROUTINES.values(), ids=ROUTINES)
def test_a_long_selection_needs_no_real_stream(routine, stream, monkeypatch):
    expected = routine()
    monkeypatch.setattr(progress, "DELAY", -1)
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", stream)
    np.testing.assert_allclose(routine(), expected)


@pytest.mark.parametrize("stream", [OnlyWrite(), None], ids=["write", "None"])
def test_nor_does_a_bar_that_is_asked_for(stream, monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", stream)
    assert slep.path(A, Y, L1, progress=True)[-1].converged
    with terminal.ProgressDisplay() as display:
        display.show(Progress("cv", 0, 5))


def advice():
    with pytest.raises(ModuleNotFoundError, match="this needs absent,") as caught:
        require("absent", "plot")
    return str(caught.value).partition("run ")[2]


@pytest.fixture
def site_packages(tmp_path, monkeypatch):
    monkeypatch.setattr(site, "getsitepackages", lambda: [str(tmp_path)])
    monkeypatch.setattr(site, "ENABLE_USER_SITE", False)
    return tmp_path


def test_pip_gets_the_name_slep_only_where_slep_is_installed(site_packages):
    assert advice().endswith(f'"{Path(slep.__file__).parent.parent}[plot]"')
    (site_packages / "slep-0.1.0.dist-info").mkdir()
    assert advice().endswith(' -m pip install "slep[plot]"')


@pytest.mark.skipif(sys.platform == "win32", reason="the paths are those of Unix")
@pytest.mark.parametrize("program", ["/o'neil $x/bin/python3", "/opt/MATLAB/bin/MATLAB", None])
def test_the_advice_names_the_python_in_use(program, monkeypatch):
    monkeypatch.setattr(sys, "executable", program)
    monkeypatch.setattr(sys, "prefix", "/o'neil $x")
    assert shlex.split(advice())[:3] == ["/o'neil $x/bin/python3", "-m", "pip"]
