"""The command as a process, from a file to files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

import slep

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(slep.__file__).parent.parent)}


def process(line, python_flags=(), **environment):
    words = [sys.executable, *python_flags, "-m", "slep", *line.split()]
    return subprocess.run(words, capture_output=True, text=True, env=ENVIRONMENT | environment)


def output(line, **environment):
    done = process(line, **environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_help_loads_no_numerical_library():
    done = process("--help", ["-X", "importtime"])
    assert "associate" in done.stdout
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr
    assert "dataclasses" not in done.stderr


def test_info_loads_no_solver(study):
    loaded = process("info data.csv", ["-X", "importtime"]).stderr
    assert "slep.files.table" in loaded
    for part in ("losses", "penalties", "solve", "selection", "toolbox", "genetics"):
        assert f"slep.{part}" not in loaded


def test_run_writes_a_file_that_info_lists_and_octave_loads(study):
    A, y, _ = study
    line = "run LeastR data.csv --response y --z 0.1 --opt rFlag=1 --out result.mat"
    assert "gr\\xf6\\xdfe" in output(line, PYTHONIOENCODING="ascii")
    assert "funVal" in output("info result.mat")
    if not (shutil.which("octave-cli") or os.environ.get("SLEP_REQUIRE_OCTAVE")):
        pytest.skip("needs Octave")
    script = "load result.mat; printf('%s %.17g', feature_names{1}, x(1))"
    octave = ["octave-cli", "--quiet", "--norc", "--no-history", "--eval", script]
    name, value = subprocess.check_output(octave).decode().split()
    assert (name, float(value)) == ("größe", pytest.approx(slep.LeastR(A, y, 0.1, rFlag=1).x[0]))


def test_path_draws_its_figure(study):
    assert "all 100 fits" in output("path data.csv --plot path.png")
    assert Path("path.png").read_bytes().startswith(b"\x89PNG")


def test_cv_goes_from_a_workbook_to_a_report(study):
    pytest.importorskip("python_calamine", reason="it needs Python 3.11")
    study[2].to_excel("data.xlsx", engine="xlsxwriter")
    assert "held-out mse" in output("cv data.xlsx --n-lambdas 10 --report cv.html")
    assert "<td>größe</td>" in Path("cv.html").read_text("utf-8")


def test_stability_saves_its_ranking(study):
    assert "2 features with" in output("stability data.csv --runs 10 --out s.tsv")
    assert pandas.read_csv("s.tsv", sep="\t")["feature"][0] == "d"


def test_associate_ranks_and_draws_the_markers(cohort):
    assert "rs7" in output("associate mice traits.csv --markers 3 --top 1 --plot genome.pdf")
    assert Path("genome.pdf").read_bytes().startswith(b"%PDF")


def test_an_error_is_one_line_and_a_status(study):
    done = process("info absent.csv")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "slep: error: absent.csv: No such file or directory\n"
