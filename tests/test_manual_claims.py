"""The manual's snippets in MATLAB, R and PLINK run, and the outputs that it shows are true."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

import slep

ROOT = Path(__file__).parent.parent
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e-?\d+)?")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def run_python(*snippets, **names):
    Path("snippets.py").write_text("\n".join(snippets), "utf-8")
    return runpy.run_path("snippets.py", names)


def assert_same_text(found, shown):
    """A gap of 1e-6 fixes a coefficient to about its square root, and the gap itself may vary."""
    assert NUMBER.sub("#", found).split() == NUMBER.sub("#", shown).split()
    found, shown = ([float(number) for number in NUMBER.findall(text)] for text in (found, shown))
    assert found == pytest.approx(shown, rel=5e-3, abs=1e-6)


def test_the_ported_script_gives_what_the_matlab_script_gives(octave):
    octave(blocks("toolbox.md", "matlab")[0] + "save -v7 script.mat A y x")
    script = loadmat("script.mat", squeeze_me=True)
    port = blocks("toolbox.md", "python")[0]
    without_data = port[port.index("opts =") :]
    x = run_python(without_data, np=np, slep=slep, A=script["A"], y=script["y"])["x"]
    assert x.any()
    assert x == pytest.approx(script["x"])


def test_the_first_matlab_script_finds_the_planted_features(octave):
    assert octave(blocks("matlab.md", "matlab")[0]).split() == list("12345")


def test_stability_selection_in_matlab_finds_the_planted_features(octave):
    data = "A = randn(200, 20); y = A(:, 3) - A(:, 7); z = [0.5, 0.2];"
    assert octave(data + blocks("selection.md", "matlab")[0]).split() == ["3", "7"]


def test_the_recorder_reports_as_the_manual_shows(octave):
    Path("my_script.m").write_text("""
        for k = 1:12, LeastR(eye(3), [1; 2; 3], 0.1); end
        for k = 1:101, flsa([1; 2; 3], [0; 0], 0.1, 0.1, 3, 100, 1e-8, 1, 6); end""")
    (script,), (shown,) = blocks("recording.md", "matlab"), blocks("recording.md", "text")
    recorder = str(ROOT / "matlab_recorder").replace("'", "''")
    printed = octave(script.replace("/path/to/matlab_recorder", recorder))
    assert re.sub(r"/.*", "", printed).split() == re.sub(r"/.*", "", shown).split()


def test_a_fit_prints_as_the_manual_shows(capsys):
    run_python(blocks("results.md", "python")[0])
    assert_same_text(capsys.readouterr().out, blocks("results.md", "text")[0])


def test_a_saved_model_is_the_file_that_the_manual_shows():
    run_python(*blocks("saved-models.md", "python"))
    texts = Path("model.json").read_text(), blocks("saved-models.md", "json")[0]
    assert_same_text(*(re.sub(r'"iterations": \d+', "", text) for text in texts))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_r_snippet_predicts_what_slep_does():
    if subprocess.run(["Rscript", "-e", "library(jsonlite)"], check=False).returncode:
        pytest.skip("needs R's jsonlite")
    names = run_python(*blocks("saved-models.md", "python"))
    Path("predict.R").write_text(blocks("saved-models.md", "r")[0])
    printed = subprocess.check_output(["Rscript", "predict.R"], text=True)
    sample = names["pd"].DataFrame({"site": ["east"], "age": [42]})
    assert float(printed.split()[-1]) == pytest.approx(names["model"].predict_proba(sample)[0, 1])


@pytest.mark.skipif(not shutil.which("plink1.9"), reason="needs Debian's plink1.9")
def test_the_plink_command_gives_the_same_scores():
    found = run_python(*blocks("polygenic-scores.md", "python"))["found"]
    _, *flags = blocks("polygenic-scores.md", "sh")[0].split()
    subprocess.run(["plink1.9", "--memory", "200", *flags], check=True)
    sums = np.genfromtxt("plink.profile", names=True)["SCORESUM"]
    assert sums == pytest.approx(found.scores.ravel(), rel=1e-5, abs=1e-5)
