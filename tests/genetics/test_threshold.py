"""Where associate stops, and what it says of the markers beyond."""

import pickle
import threading
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from recorded_study import IDS, simulated, write_plink

import slep
from benchmarks.genetics import error_rates
from slep import genetics, jobs
from slep._ext import tuning
from slep.genetics import scan
from slep.genetics.lambda_maxima import LambdaMaxima
from slep.genetics.permutations import permuted_slopes
from slep.genetics.study_fits import Study
from slep.penalties import L1, Group

COUNTS, TRAITS, W = simulated()
Y = TRAITS["y"].to_numpy()


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_plink("study", COUNTS)
    TRAITS.assign(id=IDS).to_csv("traits.csv", index=False)


@pytest.fixture
def three(rng):
    """Correlated traits with gaps."""
    return np.where(rng.random((200, 3)) < 0.1, np.nan, Y[:, None] + rng.normal(size=(200, 3)))


def associate(values=Y, model="lmm-lasso", **options):
    names = range(values.size // len(IDS))
    return genetics.associate("study", IDS, names, values, model, **options)


@pytest.mark.parametrize(
    ("samples", "model", "shape", "k", "covariates"),
    [
        ("unrelated", "lasso", "10% cases", 1, True),
        ("unrelated", "multitask", "normal", 3, False),
        ("families, heritable", "lmm-lasso", "log-normal", 1, False),
    ],
)
def test_traits_with_no_signal_give_a_marker_at_the_error_rate(
    samples, model, shape, k, covariates, rng, monkeypatch
):
    monkeypatch.setattr(scan, "EXACT_MULTIPLICATIONS", 0)
    population = error_rates.Population(rng, "null", samples, m=120, n=150)
    options = {"permutations": 19, "error_rate": 0.2}
    tables = (population.associate(model, shape, k, covariates, **options) for _ in range(120))
    assert 10 <= sum(table.significant.any() for table in tables) <= 38  # 24, and 3.2 deviations


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("covariates", [None, W], ids=["alone", "covariates"])
@pytest.mark.parametrize("is_status", [False, True])
@pytest.mark.parametrize("model", genetics.MODELS)
def test_the_scan_has_the_solvers_gradient(
    model, is_status, covariates, standardize, three, monkeypatch
):
    """Its lambda_max of the observed traits is the solver's, so that of permuted ones is too."""
    found, result, outcome = [], LambdaMaxima.result, Study._outcome
    monkeypatch.setattr(LambdaMaxima, "result", lambda own: found.append(result(own)) or found[-1])
    monkeypatch.setattr(scan, "EXACT_MULTIPLICATIONS", 0)

    def spy(study, fits, *rest):
        total = rest[-1]["sample_weight"].sum() if fits.loss.name == "logistic" else 1
        found.append(fits.lambda_max * total)
        return outcome(study, fits, *rest)

    monkeypatch.setattr(Study, "_outcome", spy)
    values = np.where(np.isnan(three), np.nan, three > [4, 5, 6]) if is_status else three
    associate(values, model, covariates=covariates, standardize=standardize, permutations=19)
    assert found[0] == pytest.approx(found[-1], rel=1e-6)


@pytest.mark.parametrize(
    "build",
    [
        lambda G, Y: L1(),
        lambda G, Y: Group(),
        lambda G, Y: genetics.ld_tree(G),
        genetics.TreeGuided(),
        genetics.GraphGuided(),
        genetics.GraphGuided(feature_fusion=0.3, feature_threshold=0.15),
    ],
)
def test_blocks_of_gradients_give_the_dual_norm_of_that_rank(build, three, rng):
    penalty, gradients = build(genetics.Genotypes(COUNTS), three), rng.normal(size=(120, 30, 3))
    maxima = LambdaMaxima(penalty, (30, 120, 3), 4)
    for index in np.array_split(np.arange(120), 7):
        maxima.add(index, gradients[index])
    norms = sorted(penalty.dual_norm(gradients[:, b]) for b in range(30))
    assert maxima.result() == pytest.approx(norms[-4], rel=1e-6)


def test_permuted_traits_keep_their_correlations_in_spite_of_gaps(rng, monkeypatch):
    values = np.where(rng.random((200, 8)) < 0.3, np.nan, Y[:, None] + rng.normal(size=(200, 8)))
    slopes = []

    def spy(nulls, out, *rest):
        permuted_slopes(nulls, out, *rest)
        slopes.append(out.copy())

    monkeypatch.setattr(scan, "permuted_slopes", spy)
    associate(values, "multitask", covariates=W)
    products = np.einsum("ibs,ibt->bst", *slopes * 2)
    np.testing.assert_allclose(products, np.broadcast_to(products[0], products.shape), rtol=1e-9)
    np.testing.assert_allclose(np.einsum("ic,ibt->cbt", W, *slopes), 0, atol=1e-8)
    assert abs(np.corrcoef(slopes[0][:, :2, 0].T)[0, 1]) < 0.3


@pytest.mark.parametrize("model", genetics.MODELS)
def test_noise_gives_no_marker_and_the_summary_says_so(model, rng):
    table = associate(rng.normal(size=200), model)
    assert (table.score.any(), table.significant.any(), table.ratio) == (False, False, 1)
    assert table.threshold > 1
    assert "no marker passes the 5% threshold of 100 permutations" in repr(table)
    ax = slep.plot.manhattan(table, ax=Figure().subplots())
    assert (len(ax.texts), ax.get_title("left")) == (0, table.verdict)


@pytest.mark.parametrize("further", [{"n_markers": 30}, {"ratio": 0.1}])
def test_markers_beyond_the_threshold_are_marked(further):
    default, table = associate(), associate(**further)
    assert default.ratio == default.threshold == table.threshold > table.ratio
    assert default.markers.name[default.score > 0].tolist() == ["rs7"]
    assert table.markers.name[table.to_frame()["significant"]].tolist() == ["rs7"]
    beyond = np.count_nonzero(table.score) - 1
    assert table.verdict.endswith(f"permutations; {beyond} more may be noise")
    ax = slep.plot.manhattan(table, ax=Figure().subplots())
    hollow = sum(len(line.get_xdata()) for line in ax.lines if line.get_fillstyle() == "none")
    assert (hollow, [text.get_text() for text in ax.texts]) == (beyond, ["rs7"])


def test_a_path_may_end_before_the_threshold():
    table = associate(model="lasso", ratio=0.9)
    assert (table.significant == (table.score > 0)).all()
    assert table.verdict.endswith("the path ended before it")


def test_without_permutations_the_fit_is_the_same_and_nothing_is_marked():
    table = associate(ratio=0.3, permutations=0)
    np.testing.assert_allclose(table.effects, associate(ratio=0.3).effects, atol=1e-3)
    assert (table.threshold, "significant" in table.columns()) == (None, False)


def test_the_seed_and_the_error_rate_set_the_threshold():
    first, again, other = (associate(random_state=seed).threshold for seed in (0, 0, 1))
    assert associate().threshold == first == again != other
    assert associate(error_rate=0.01).threshold > first > associate(error_rate=0.5).threshold


def test_relatives_under_a_model_without_a_kinship_get_a_warning():
    plain, mixed = (
        jobs.run(jobs.AssociationJob("study", "traits.csv", traits="y", model=model))
        for model in ("lasso", "lmm-lasso")
    )
    assert "the threshold does not hold" in plain.warnings[0]
    assert "use lmm-lasso" in repr(plain.value)
    assert mixed.warnings == ()


@pytest.mark.parametrize(("model", "trait"), [("stm", "y"), ("lasso", "status"), ("tgslmm", "y")])
def test_stability_selection_ranks_the_markers_and_leaves_the_fit(model, trait):
    values, options = TRAITS[trait].to_numpy(), {"model": model, "covariates": W}
    plain, table = (
        associate(values, **options),
        associate(values, rank="stability", n_runs=6, **options),
    )
    assert (table.markers.name[0], table.score_name) == ("rs7", "selection frequency")
    assert 0.5 < table.score[0] <= 1
    np.testing.assert_array_equal(table.fit.coef, plain.fit.coef)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"permutations": 0}, "give n_markers or ratio"),
        ({"permutations": 10}, "needs at least 19"),
        ({"permutations": 1e9}, "the limit is 10,000"),
        ({"permutations": -1}, "permutations"),
        ({"error_rate": 5}, "error_rate is 5"),
        ({"error_rate": 0.001}, "needs at least 999"),
        ({"rank": "p"}, 'rank .* "effect" or "stability"'),
        ({"random_state": "a"}, "random_state"),
        ({"n_runs": 0}, "n_runs"),
    ],
)
def test_bad_settings_are_refused_before_any_file_is_read(options, message):
    with pytest.raises(ValueError, match=message):
        genetics.associate("absent", IDS, "y", Y, **options)


def test_a_job_writes_the_marks_the_p_values_and_a_report_with_three_figures():
    job = jobs.AssociationJob(
        "study", "traits.csv", traits="y", markers=5, out="m.csv", report="r.html"
    )
    result, written = jobs.run(job), pd.read_csv("m.csv")
    assert written["marker"][written["significant"]].tolist() == ["rs7"]
    np.testing.assert_allclose(written["p_y"], result.value.p_values[:, 0])
    assert result.facts["result"].startswith("1 marker passes the 5% threshold")
    with open("r.html", encoding="utf-8") as page:
        assert page.read().count("<figure>") == 3


@pytest.mark.parametrize("task", ["permutations", "scan", "p-values"])
def test_each_step_reports_its_progress_and_can_be_cancelled(task, monkeypatch):
    monkeypatch.setattr(tuning, "BLOCK_ENTRIES", 20_000)
    cancel = threading.Event()
    job = jobs.AssociationJob("study", "traits.csv", traits="y")
    with pytest.raises(jobs.Cancelled):
        jobs.run(job, lambda step: step.task == task and step.total and cancel.set(), cancel=cancel)


@pytest.mark.parametrize("model", ["lasso", "stm", "two-graph", "tgslmm"])
def test_the_size_of_the_blocks_changes_nothing(model, three, monkeypatch):
    whole = associate(three, model, covariates=W)
    monkeypatch.setattr(tuning, "BLOCK_ENTRIES", 5000)
    cut = associate(three, model, covariates=W)
    assert (cut.threshold, cut.inflated) == (pytest.approx(whole.threshold), whole.inflated)
    np.testing.assert_allclose(cut.p_values, whole.p_values, rtol=1e-6)


def test_a_result_of_the_first_release_opens_and_shows():
    table = associate(ratio=0.3)
    old = object.__new__(genetics.Association)
    names = [own.name for own in fields(table)]
    vars(old).update({name: getattr(table, name) for name in names[: names.index("null") + 1]})
    stored = pickle.dumps(old, 0).replace(b"slep.genetics.findings", b"slep.genetics.association")
    opened = pickle.loads(stored)
    assert list(opened.to_frame())[-2:] == ["score", "effect_0"]
    assert "rs7" in repr(opened)
    assert slep.plot.manhattan(opened, ax=Figure().subplots()).texts[0].get_text() == "rs7"


def test_the_summary_of_several_traits_names_the_one_that_a_marker_acts_on(rng):
    values = np.column_stack([rng.standard_normal((200, 4)), Y])
    found = associate(values, "lasso")
    first = {name: column[0] for name, column in list(found.leading().items())[:8]}
    assert (first["best_trait"], first["best_p"]) == ("4", found.p_values[0].min())
