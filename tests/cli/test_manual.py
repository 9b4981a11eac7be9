import re
import shlex
from pathlib import Path

from slep.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "command-line.md"


def test_the_manuals_commands_run_and_print_the_features_that_it_shows(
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
            shown, printed = (
                re.sub(r"[\d. ]", "", text) for text in (block, capsys.readouterr().out)
            )
            assert shown in printed
    assert Path("markers.csv").read_text().splitlines()[1].startswith('"sid42"')
