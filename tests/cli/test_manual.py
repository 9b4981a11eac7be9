import re
import shlex
from pathlib import Path

import pytest

from slep.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "command-line.md"
NUMBER = re.compile(r"-?\d+(\.\d+)?(e.\d+)?")


def cells(text):
    """The words and numbers of a text, in order."""
    return [float(word) if NUMBER.fullmatch(word) else word for word in text.split()]


def roughly(cell):
    """A gap of 1e-6 fixes a coefficient to about its square root."""
    return cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-3)


def test_the_manuals_commands_run_and_print_the_features_and_numbers_that_it_shows(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S):
        if kind == "python":
            exec(block, names)
        elif kind == "sh":
            for line in block.replace("\\\n", "").splitlines():
                assert main(shlex.split(line)[1:]) == 0, line
        else:
            shown, printed = cells(block), capsys.readouterr().out
            start = re.search(r"\s+".join(map(re.escape, block.splitlines()[0].split())), printed)
            assert cells(printed[start.start() :])[: len(shown)] == list(map(roughly, shown))
    assert Path("markers.csv").read_text().splitlines()[1].startswith('"sid42"')
