"""The text of matlab_compat/."""

import re
import subprocess
import sys

import pytest

from slep._core.names import TOOLBOX
from slep.bridge import generate
from slep.bridge.folders import MATLAB_COMPAT
from slep.bridge.functions import described


def lint(folder):
    command = ["-m", "miss_hit.mh_lint", "--matlab", "2022a", "--input-encoding", "utf-8"]
    return subprocess.run(
        [sys.executable, *command, "--single", "."], cwd=folder, capture_output=True, text=True
    )


def code_of(path):
    """The text without its comments and char literals."""
    return re.sub(r"(?<![\w)\]}.'])'[^'\n]*'|%.*", "", path.read_text("utf-8"))


def test_the_files_are_not_stale():
    assert generate.on_disk() == generate.sources(), "run python -m slep.bridge.generate"


def test_every_toolbox_name_has_a_file():
    assert {path.stem for path in MATLAB_COMPAT.glob("*.m")} >= {*TOOLBOX, "mexC"}


def test_the_transport_has_room_for_the_outputs_of_every_function():
    assert max(len(described(name).outputs) for name in generate.NAMES) == 4


def test_only_two_lines_call_python():
    files = sorted(MATLAB_COMPAT.rglob("*.m"))
    calls = [path.name for path in files for _ in re.findall(r"\bpy\.", code_of(path))]
    assert calls == ["fetch_large.m", "transport.m"]


def test_a_matlab_linter_finds_nothing():
    done = lint(MATLAB_COMPAT)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("line", ["y = x != 1;", "y = x ** 2;", "y = x; # note"])
def test_the_linter_would_find_octave_syntax(line, tmp_path):
    (tmp_path / "f.m").write_text(f"function y = f(x)\n{line}\nend\n")
    done = lint(tmp_path)
    assert "f.m" in done.stdout
    assert done.returncode != 0


def test_no_file_uses_what_the_linter_cannot_see_but_only_octave_has():
    words = "printf|puts|numfields|print_usage|stdout|end(if|for|while|function)"
    octave_only = rf'"|\)[({{]|[-+*/]=|\+\+|\b({words})\b|\b(rows|columns)\('
    files = MATLAB_COMPAT.rglob("*.m")
    assert not [path.name for path in files if re.search(octave_only, code_of(path))]


def test_the_bridge_works_without_docstrings():
    code = "from slep.bridge.functions import described; print(*described('treeNorm').outputs)"
    assert subprocess.check_output([sys.executable, "-OO", "-c", code]).split() == [b"tree_norm"]
