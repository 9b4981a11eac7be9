"""The file of costs and thresholds, against the code that reads it."""

import re
from pathlib import Path

from slep._ext import tuning

ROOT = Path(__file__).parents[2]
FILE = (ROOT / "_ext/tuning.pxd").read_text("utf-8")
DECLARED = {name: (kind, text) for kind, name, text in re.findall(r'(\w+) (\w+) "(.*)"', FILE)}


def test_c_reads_each_value_as_the_type_that_is_declared():
    assert DECLARED
    for name, (kind, text) in DECLARED.items():
        assert kind == ("Py_ssize_t" if text.isdecimal() else "double"), name


def test_python_reads_the_values_in_the_file_and_the_stub_lists_them():
    exported = {name: value for name, value in vars(tuning).items() if name.isupper()}
    assert exported == {name: float(DECLARED[name][1]) for name in exported}
    stub = (ROOT / "slep/_ext/tuning.pyi").read_text("utf-8").splitlines()
    assert stub == [f"{name}: {type(value).__name__}" for name, value in exported.items()]


def test_every_value_is_used():
    paths = [*ROOT.glob("_ext/*/**/*.p[xy][dx]"), *ROOT.glob("slep/**/*.py")]
    words = {word for path in paths for word in re.findall(r"\w+", path.read_text("utf-8"))}
    assert set(DECLARED) - words == set()
