"""The files of the archive, and the Python half of slep_setup."""

import re
import runpy
import sys
import sysconfig
from pathlib import Path

import pytest
from bridge import test_generate

from slep.bridge.releases import NEWEST_PYTHON

ROOT = Path(__file__).parents[2]
MINOR = str(sys.version_info[1])


def test_the_archive_has_what_its_readme_names(empty_archive):
    listed = (empty_archive / "README.txt").read_text().rstrip().split("\n\n")[-1].splitlines()
    folders = {folder.name for folder in empty_archive.iterdir() if folder.is_dir()}
    assert folders == {"private", *(line.split()[0] for line in listed)}
    assert len(list(empty_archive.glob("wheels/*.whl"))) == 5
    assert (empty_archive / "reference_data" / "LeastR.mat").exists()


@pytest.mark.parametrize("names", [[], ["slep-1-a.whl", "slep-2-b.whl"]])
def test_the_wheels_must_be_of_one_version(names, unzipped, tmp_path):
    with pytest.raises(ValueError, match="one version"):
        unzipped(tmp_path, [tmp_path / name for name in names])


def test_the_set_up_is_valid_matlab(empty_archive, tmp_path, monkeypatch):
    files = [empty_archive / "slep_setup.m", *empty_archive.glob("private/*.m")]
    for file in files:
        (tmp_path / file.name).write_bytes(file.read_bytes())
    monkeypatch.setattr(test_generate, "MATLAB_COMPAT", tmp_path)
    test_generate.test_a_matlab_linter_finds_nothing()
    test_generate.test_no_file_uses_what_the_linter_cannot_see_but_only_octave_has()


def test_the_manual_agrees_with_the_table_of_releases():
    page = (ROOT / "docs" / "matlab-setup.md").read_text("utf-8")
    oldest = {str(minor): release for release, minor in reversed(NEWEST_PYTHON.items())}
    assert dict(re.findall(r"\| 3\.(\d+) \| (R\w+) \|", page)) == oldest


@pytest.fixture
def steps():
    """The globals of environment.py."""
    script = runpy.run_path(str(ROOT / "matlab_setup" / "private" / "environment.py"))
    return script["examine"].__globals__


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("maxsize", 2**31 - 1, "32 bits"),
        ("base_prefix", r"C:\Program Files\WindowsApps\Python.3.12", "Microsoft Store"),
    ],
)
def test_a_python_that_matlab_cannot_load_is_refused(name, value, words, steps, monkeypatch):
    processor = steps["_processor"]()
    monkeypatch.setattr(sys, name, value)
    with pytest.raises(steps["SetupError"], match=words):
        steps["examine"]("R2024b", processor, MINOR, MINOR)


@pytest.mark.parametrize(
    ("variables", "words"),
    [({"LIBDIR": "/nowhere"}, "apt install libpython3"), ({"Py_GIL_DISABLED": 1}, "standard")],
)
def test_so_is_a_build_of_another_kind(variables, words, steps, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_config_var", variables.get)
    steps["WINDOWS"] = False
    with pytest.raises(steps["SetupError"], match=words):
        steps["examine"]("R2024b", steps["_processor"](), MINOR, MINOR)


@pytest.mark.parametrize(("build", "name"), [("win-amd64", "x86_64"), ("win-arm64", "aarch64")])
def test_on_windows_the_build_of_python_gives_the_processor(build, name, steps, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_platform", lambda: build)
    steps["WINDOWS"] = True
    assert steps["_processor"]() == name
