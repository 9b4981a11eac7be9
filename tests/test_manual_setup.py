"""The manual's commands that install slep, set it up and start it, run in a real shell."""

import os
import platform
import re
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.utils import parse_wheel_filename
from packaging.version import Version
from targets import TARGETS

import slep

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page.read_text("utf-8") for page in ROOT.glob("docs/*.md")}
SETUP = "".join(PAGES[name] for name in ("install.md", "matlab-setup.md", "start-script.md"))
PROJECT = (ROOT / "pyproject.toml").read_text("utf-8")

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


def block(page, words):
    """The page's only block of shell commands that has these words."""
    blocks = re.findall(r"^```sh\n(.*?)^```", PAGES[page], re.M | re.S)
    (found,) = (commands for commands in blocks if words in commands)
    return found


@pytest.fixture
def shell(tmp_path):
    """Run commands with this Python, in an empty home folder, and give what they print."""

    def run(commands, **variables):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        private = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache"), "PATH": path}
        done = subprocess.run(
            ["bash", "-ec", commands],
            cwd=tmp_path,
            env=os.environ | private | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def pack_compiled_tree(wheel):
    """A wheel of this tree as it is compiled. Building one takes minutes."""
    version = parse_wheel_filename(wheel.name)[1]
    command = re.search(r'^slep = "(.*)"', PROJECT, re.M)[1]
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: slep\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\n",
        "RECORD": "",
        "entry_points.txt": f"[console_scripts]\nslep = {command}\n",
    }
    with ZipFile(wheel, "w") as archive:
        for name, text in metadata.items():
            archive.writestr(f"slep-{version}.dist-info/{name}", text)
        for file in (ROOT / "slep").rglob("*.*"):
            if file.suffix != ".pyc":
                archive.write(file, file.relative_to(ROOT))


def link_packages(folder, *names):
    folder.mkdir()
    for package in map(distribution, names):
        for top in {file.parts[0] for file in package.files} - {".."}:
            (folder / top).symlink_to(package.locate_file(top))
    return str(folder)


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="it names that wheel"
)
def test_a_wheel_installs_and_runs_the_demo_with_only_numpy_and_scipy(shell, tmp_path):
    commands = block("install.md", "-m venv")
    pack_compiled_tree(tmp_path / re.search(r"\S+\.whl", commands)[0])
    packages = link_packages(tmp_path / "packages", "numpy", "scipy")
    printed = shell(f"{commands}command -v slep", PYTHONPATH=packages, PIP_NO_INDEX="1")
    assert "worst concave points" in printed
    assert printed.endswith("slep-env/bin/slep\n")


def test_the_files_to_install_are_those_of_a_release():
    (version,) = set(re.findall(r"slep-(\d+\.\d+\.\d+)", SETUP))
    assert Version(version) >= Version(slep.__version__)
    assert set(re.findall(r"(?:abi3-|`)(\w+)\.whl", SETUP)) == {*TARGETS, "PLATFORM"}


def test_the_extras_are_those_of_the_package():
    table = re.search(r"optional-dependencies\]\n(.*?)\n\n", PROJECT, re.S)[1]
    extras = set(re.findall(r"^(\w+) = ", table, re.M))
    asked = ",".join(re.findall(r'(?:whl|\.|WHEEL)\[([a-z,]+)\]"', SETUP)).split(",")
    assert set(asked) <= extras
    described = re.search(r"## Extras(.*?)\n## ", PAGES["install.md"], re.S)[1]
    assert extras - set(re.findall(r"`(\w+)`", described)) == {"test", "lint", "docs", "release"}


def test_the_lines_for_matlab_are_those_that_the_manual_shows(shell):
    _, command = block("matlab-setup.md", "-m slep matlab").splitlines()
    shown = re.search(r"^```matlab\n(%.*?)^```", PAGES["matlab-setup.md"], re.M | re.S)[1]
    paths_and_versions = re.compile(r"'/.*'|%.*")
    assert paths_and_versions.sub("#", shell(command)) == paths_and_versions.sub("#", shown)


@pytest.mark.usefixtures("octave_setup")
def test_the_lines_for_octave_serve_this_session_and_later_ones(shell):
    later = "octave --eval 'disp(eplb([3; 0], 2, 1, 0)(1) + 41)'"
    printed = shell(block("matlab-setup.md", "slep_selftest") + later)
    assert re.search(r"\b(\d+) of \1 cases passed", printed)
    assert printed.split()[-1] == "42"


# `slep`, with a window that says which files it has read, and then closes.
WORKBENCH = """
import sys
from PySide6.QtCore import QTimer
from slep.workbench.window import Window

def show(window, show=Window.show):
    show(window)
    window.files.opened.connect(lambda *_: (print("read", *sys.argv[2:]), window.close()))
    if not sys.argv[2:]:
        QTimer.singleShot(0, lambda: (print("shown"), window.close()))

Window.show = show
import slep.__main__
"""


def test_the_workbench_starts_with_and_without_a_file(shell, tmp_path):
    (tmp_path / "trial.csv").write_text("dose,y\n1,2\n2,3\n3,5\n")
    commands = 'slep() { python -uc "$SCRIPT" "$@"; }\n' + block("workbench.md", "slep workbench")
    printed = shell(commands, SCRIPT=WORKBENCH, QT_QPA_PLATFORM="offscreen")
    assert printed.splitlines() == ["shown", "read trial.csv"]
