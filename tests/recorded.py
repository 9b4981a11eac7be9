"""The cases of reference_data/, whose README gives the format."""

from functools import cache
from pathlib import Path

from slep.files import read_variables
from slep.testing import read_cases
from slep.testing.calls import Call
from slep.testing.comparison import faults

FOLDER = Path(__file__).parent.parent / "reference_data"


def data_of(file):
    return read_variables(FOLDER / f"{file}.mat", ["data"])["data"]


@cache
def cases_of(file):
    return read_cases(FOLDER / f"{file}.mat")


def all_cases():
    return [case for path in sorted(FOLDER.glob("*.mat")) for case in cases_of(path.stem)]


def assert_agrees(got, expected, tol):
    assert list(faults(got, expected, tol, "the output")) == []


def assert_recorded(result, case):
    assert list(Call(case).faults(result)) == []
