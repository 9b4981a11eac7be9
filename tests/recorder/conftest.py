import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from octave_session import OCTAVE

from slep.bridge.folders import addpath, quoted
from slep.bridge.generate_recorder import TABLE
from slep.files import read_variables


@dataclass
class Run:
    printed: str
    warned: str
    file: Path

    def contents(self, name=None):
        file = self.file.with_name(name) if name else self.file
        loaded = read_variables(file)
        return loaded["data"], loaded["cases"]

    @property
    def data(self):
        return self.contents()[0]

    @property
    def cases(self):
        return self.contents()[1]

    @property
    def names(self):
        return [case["fn"] for case in self.cases]


@pytest.fixture(scope="session")
def tree(octave_setup, tmp_path_factory):
    """A project that holds the recorder, and in SLEP/ a small stand-in with MEX files."""
    root = tmp_path_factory.mktemp("recorder") / "a user's 100% $tree é"
    built = root.with_name("built")
    shutil.copytree(Path(__file__).with_name("stand_in"), built / "SLEP")
    shutil.copytree(TABLE.parent.parent, built / "matlab_recorder")
    kernels = built / "SLEP" / "kernels"
    subprocess.check_call(["mkoctfile", "--mex", "kernels.c", "-o", "eplb.mex"], cwd=kernels)
    for name in ("invCov", "overlapping"):
        shutil.copy(kernels / "eplb.mex", kernels / f"{name}.mex")
    return built.rename(root)


@pytest.fixture
def command(tree):
    """Octave with the recorder on its path. SLEP() gives the stand-in's folders."""
    prelude = f"""{addpath(tree / "matlab_recorder")}
        function p = tree(), mlock(); p = {quoted(tree)}; end
        function p = SLEP(), mlock(); p = genpath([tree(), '/SLEP']); end
        A = reshape(sin(1:600), 30, 20); y = cos(1:30)'; tree(); SLEP();
        """

    def for_script(script):
        return [*OCTAVE, prelude + script]

    return for_script


@pytest.fixture
def run(command, tmp_path):
    """Run a script in tmp_path. It must succeed, unless it is said to fail."""

    def run_script(script, fails=False):
        done = subprocess.run(
            command(script), cwd=tmp_path, capture_output=True, text=True, timeout=120
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return Run(done.stdout, done.stderr, tmp_path / "calls.mat")

    return run_script


@pytest.fixture
def record(run):
    """Record a script, with the stand-in on the path unless something else comes before."""

    def record_script(script, options="", before="addpath(SLEP());"):
        return run(f"{before}\nslep_record('calls.mat'{options});\n{script}\nslep_record('off');")

    return record_script
