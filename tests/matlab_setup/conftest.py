import os
import runpy
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

import slep

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def unzipped():
    """Make the archive of those wheels, unzip it in a folder, and give its top."""
    write_archive = runpy.run_path(str(ROOT / "tools" / "matlab_archive.py"))["write_archive"]

    def unzip(folder, wheels):
        with ZipFile(write_archive(folder, wheels)) as archive:
            archive.extractall(folder)
        return folder / "slep-matlab"

    return unzip


@pytest.fixture(scope="session")
def empty_archive(unzipped, tmp_path_factory):
    """Its wheels have the real names, and nothing in them."""
    folder = tmp_path_factory.mktemp("archive") / "Downloads [1] $HOME é"
    folder.mkdir()
    platforms = """win_amd64 manylinux_2_17_x86_64.manylinux2014_x86_64 macosx_11_0_arm64
        manylinux_2_17_aarch64.manylinux2014_aarch64 macosx_11_0_x86_64"""
    wheels = [
        folder / f"slep-{slep.__version__}-cp310-abi3-{name}.whl" for name in platforms.split()
    ]
    for wheel in wheels:
        wheel.write_text(wheel.name)
    return unzipped(folder, wheels)


@pytest.fixture
def home(tmp_path):
    """Its name has what shells, patterns and char literals would read as their own."""
    folder = tmp_path / "Zoë O'Neil $USER %OS% [a] & 学"
    folder.mkdir()
    return folder


@pytest.fixture
def session(octave_setup, home):
    """Run statements in a new Octave of that user, and give all that it prints."""
    program = shutil.which("octave-cli")
    theirs = ("PIP_", "PYTHON", "XDG_", "UV_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}

    def run(statements, folder, typed="", **variables):
        done = subprocess.run(
            [program, "--quiet", "--no-site-file", "--no-history", "--eval", statements],
            cwd=folder,
            env=inherited | {"HOME": str(home)} | variables,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run
