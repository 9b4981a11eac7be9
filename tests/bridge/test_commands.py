"""``slep matlab`` and ``slep octave``."""

import re
import sys

from slep.bridge.folders import MATLAB_COMPAT
from slep.cli import main


def test_matlab_gets_this_python_and_the_folder(capsys, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/users/o'neil/python")
    assert main(["matlab"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "pyenv('Version', '/users/o''neil/python');",
        f"addpath('{MATLAB_COMPAT}');",
    ]


def test_octave_gets_one_statement(octave_setup):
    assert re.fullmatch(r"addpath\('.*matlab_compat', '.*user''s \$cache.*'\);\n", octave_setup)


def test_without_octave_the_error_is_one_line_that_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert main(["octave"]) == 1
    output, error = capsys.readouterr()
    assert output == ""
    assert re.fullmatch(r"slep: error: .*apt install .*\n", error)
