"""The manual's snippets in MATLAB, R and PLINK run, and the outputs that it shows are true."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.signal import lfilter

import slep
from slep.penalties import L1, Group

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


def test_the_replay_calls_the_toolbox_that_is_first_on_the_path(octave):
    """A copy of slep's own files stands in for SLEP."""
    own = Path("SLEP", "functions").resolve()
    shutil.copytree(ROOT / "matlab_compat", own, ignore=shutil.ignore_patterns("slep_*"))
    script = blocks("matlab.md", "matlab")[1].replace("/path/to/SLEP", str(own.parent))
    report = octave(script.replace("/path/to", str(ROOT).replace("'", "''")))
    assert "FAILED" not in report
    assert str(own / "LeastR.m") in report
    assert str(own / "flsa.m") in report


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


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_biomarker_study_gives_the_accuracies_that_the_manual_shows():
    export, study = blocks("selection.md", "sh")[0].splitlines()
    lookup = "quit(status = !nzchar(system.file(package = 'modeldata')))"
    if subprocess.run(["Rscript", "-e", lookup], check=False).returncode:
        pytest.skip("needs R's modeldata")
    subprocess.run(export, shell=True, check=True)
    _, script, *arguments = study.split()
    found = runpy.run_path(str(ROOT / script))["main"]([*arguments, "--noise", "0"])
    page = (ROOT / "docs" / "selection.md").read_text("utf-8")
    shown = np.array(re.findall(r"^\| (?:all )?(\d+) \| (0.\d+) \| (0.\d+) \|$", page, re.M), float)
    assert len(shown) == 5
    assert found.loc[shown[:, 0]].to_numpy() == pytest.approx(shown[:, 1:], abs=0.007)


@pytest.mark.parametrize(
    ("penalty", "loss", "samples", "features", "responses"),
    [
        pytest.param(L1(), "squares", 500, 10_000, 1, id="lasso"),
        pytest.param(Group(np.arange(10_000) // 10), "squares", 500, 10_000, 1, id="group"),
        pytest.param(Group(), "squares", 300, 5_000, 10, id="multi-task"),
        pytest.param(L1(), "logistic", 500, 10_000, 1, id="logistic lasso"),
        pytest.param(
            Group(np.arange(10_000) // 10), "logistic", 500, 10_000, 1, id="logistic group"
        ),
    ],
)
def test_a_smaller_tol_gives_more_digits(penalty, loss, samples, features, responses):
    """With -s, this prints a row of the table of errors in certified.md."""
    rng = np.random.default_rng(0)
    A = lfilter([0.6], [1, -0.8], rng.standard_normal((samples, features)))  # correlation 0.8
    active = np.arange(features) % (features // 10) < 10
    y = A[:, active] @ rng.standard_normal((100, responses))
    y = (y + 3 * rng.standard_normal(y.shape)).squeeze()
    y = y > 0 if loss == "logistic" else y

    *paths, exact = (
        slep.path(A, y, penalty, loss=loss, n_lambdas=30, tol=tol).coef[1:].reshape(29, -1)
        for tol in (1e-6, 1e-8, 1e-10, 1e-11)
    )
    errors = [np.max(abs(coef - exact).max(axis=1) / abs(exact).max(axis=1)) for coef in paths]
    print(*(f"{error:.0e}" for error in errors))
    assert np.all(np.less(errors, [1e-2, 1e-3, 1e-4]))  # ten times the square root of tol
