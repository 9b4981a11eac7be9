"""``slep matlab`` and ``slep octave``."""

import re
import sys

import pytest

from slep.bridge.folders import MATLAB_COMPAT
from slep.cli import main


def test_matlab_gets_this_python_and_the_folder(capsys, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/users/o'neil/python")
    assert main(["matlab"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "pyenv('Version', '/users/o''neil/python');",
        f"addpath('{MATLAB_COMPAT}');",
    ]


@pytest.mark.parametrize(
    ("minor", "words"),
    [
        (10, "Python 3.10 is accepted by MATLAB R2022b to R2026a,"),
        (11, "Python 3.11 is accepted by MATLAB R2023b to R2026a,"),
        (12, "Python 3.12 is accepted by MATLAB R2024b to R2026a,"),
        (13, "Python 3.13 is accepted by MATLAB R2026a,"),
        (14, "No release of MATLAB up to R2026a accepts Python 3.14. Install slep into"),
    ],
)
def test_a_comment_says_which_releases_accept_this_python(minor, words, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, minor, 0))
        assert main(["matlab"]) == 0
    assert capsys.readouterr().out.startswith(f"% {words}")


def test_octave_gets_one_statement(octave_setup):
    assert re.fullmatch(r"addpath\('.*user''s \$cache.*', '.*matlab_compat'\);\n", octave_setup)


def test_without_octave_the_error_is_one_line_that_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert main(["octave"]) == 1
    output, error = capsys.readouterr()
    assert output == ""
    assert re.fullmatch(r"slep: error: .*apt install .*\n", error)
