"""A fit on genotypes scores new samples by marker names, alleles and training means."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import slep
from slep.estimators import SparseRegressor, SparseRegressorCV, StabilitySelector
from slep.genetics import Genotypes, Markers
from slep.genetics.calls import Calls
from slep.genetics.packing import pack
from slep.penalties import L1, Group

N = 12
MARKERS = Markers(
    np.array([f"snp{j}" for j in range(N)]),
    np.full(N, "3"),
    np.arange(N) + 1.0,
    np.full(N, "C"),
    np.full(N, "T"),
)
MODELS = {
    "fit": lambda G, y: slep.fit(G, y, L1(), 0.2, relative=True),
    "cv": lambda G, y: slep.cross_validate(G, y, L1(), [0.2], relative=True, cv=2, n_jobs=1).best,
    "estimator": lambda G, y: SparseRegressor(alpha=0.2, relative=True).fit(G, y),
}


def genotypes(counts, markers=MARKERS):
    rows = np.arange(len(counts))
    calls = Calls.of([pack([counts])], rows)
    return Genotypes.packed(calls, markers, np.char.add("id", rows.astype(str)))


def rewritten(counts, rng, markers=MARKERS):
    """The same calls as another file has them: in another order, and some by the other allele."""
    swap, order = np.arange(N) % 2 == 0, rng.permutation(N)
    alleles = np.where(swap, "t", "C"), np.where(swap, "c", "T")
    markers = replace(markers, allele=alleles[0], other_allele=alleles[1])
    return genotypes(np.where(swap, 2 - counts, counts)[:, order], markers[order])


def draw(rng, m, frequency):
    return np.where(rng.random((m, N)) < 0.15, np.nan, rng.binomial(2, frequency, (m, N)))


@pytest.fixture
def old(rng):
    return draw(rng, 201, 0.3)


@pytest.fixture
def new(rng):
    return draw(rng, 31, 0.8)


@pytest.fixture
def y(old):
    return np.asarray(genotypes(old))[:, [2, 5, 8]] @ [2, -2, 2]


@pytest.fixture
def filled(old, new):
    return np.where(np.isnan(new), np.nanmean(old, axis=0), new)


@pytest.mark.parametrize("name", MODELS)
def test_new_files_are_scored_by_names_alleles_and_training_means(name, old, new, filled, y, rng):
    model = pickle.loads(pickle.dumps(MODELS[name](genotypes(old), y)))
    G = rewritten(new, rng)
    before = np.asarray(G)
    for given in genotypes(new), G, genotypes(new)[:, [8, 5, 2]]:
        assert model.predict(given) == pytest.approx(model.predict(filled))
    assert (np.asarray(G) == before).all()
    with pytest.raises(ValueError, match="no column 'snp8'"):
        model.predict(genotypes(new)[:, :8])


def test_the_columns_of_a_fit_count_its_alleles(old, new, filled, y, rng):
    G = MODELS["fit"](genotypes(old), y).columns(rewritten(new, rng))
    assert np.asarray(G) == pytest.approx(filled)
    assert G.frequency == pytest.approx(np.nanmean(new, axis=0) / 2)


def test_markers_without_a_name_are_told_apart_by_their_place(old, new, filled, y, rng):
    markers = replace(MARKERS, name=np.full(N, "."))
    fit = MODELS["fit"](genotypes(old, markers), y)
    assert fit.predict(rewritten(new, rng, markers)) == pytest.approx(fit.predict(filled))


@pytest.mark.parametrize(("counted", "other", "count"), [("0", "T", 0), ("0", "C", 2)])
def test_a_marker_that_shows_one_allele_is_known_by_it(counted, other, count, old, y):
    fit = MODELS["fit"](genotypes(old), y)
    markers = replace(MARKERS, allele=np.full(N, counted), other_allele=np.full(N, other))
    scores = fit.predict(genotypes(np.zeros((1, N)), markers))
    assert scores == pytest.approx(fit.predict(np.full((1, N), count)))


@pytest.mark.parametrize(("counted", "other"), ["GA", "CA", "AC"])
def test_other_alleles_are_refused_where_the_model_uses_them(counted, other, old, new, y):
    def changed(j):
        at = np.arange(N) == j
        alleles = {"allele": np.where(at, counted, "C"), "other_allele": np.where(at, other, "T")}
        return genotypes(new, replace(MARKERS, **alleles))

    fit = MODELS["fit"](genotypes(old), y)
    assert (fit.predict(changed(0)) == fit.predict(genotypes(new))).all()
    message = f"'snp5' has other alleles .*{counted}/{other} instead of C/T"
    with pytest.raises(ValueError, match=message):
        fit.predict(changed(5))


def test_tasks_count_the_same_alleles_and_keep_their_own_means(old, new, y, rng):
    responses = [y, rng.standard_normal(31)]
    tasks = [genotypes(old), rewritten(new, rng)]
    plain = [np.asarray(genotypes(counts)) for counts in (old, new)]
    fit, want = (slep.fit(A, responses, Group(), 1, tol=1e-10) for A in (tasks, plain))
    assert fit.coef == pytest.approx(want.coef, abs=1e-6)
    assert np.hstack(fit.predict(tasks)) == pytest.approx(np.hstack(fit.predict(plain)))


def test_markers_with_default_names_are_found_after_a_choice(old, new, filled, y):
    kept = [2, 5, 8, 9]
    fit = MODELS["fit"](Genotypes(old)[:, kept], y)
    for G in Genotypes(new), Genotypes(new[:, kept]):
        assert fit.predict(G) == pytest.approx(fit.predict(filled[:, kept]))
    assert MODELS["fit"](Genotypes(old), y).feature_names is None


def test_tables_and_genotypes_share_their_names(old, filled, y):
    fit = MODELS["fit"](Genotypes(pd.DataFrame(old, columns=MARKERS.name)), y)
    table = pd.DataFrame(filled, columns=MARKERS.name).iloc[:, ::-1]
    assert fit.predict(table) == pytest.approx(fit.predict(filled))
    weights = pd.Series(np.arange(N) > 0, MARKERS.name)[::-1]
    assert slep.fit(genotypes(old), y, L1(weights), 1e9).support.tolist() == [0]


def test_labels_in_another_order_are_refused(old, y):
    G = genotypes(old)
    with pytest.raises(ValueError, match="y has the labels of A in its index"):
        slep.fit(G, pd.Series(y, G.samples)[::-1], L1(), 1)
    with pytest.raises(ValueError, match="position has the labels of name"):
        Genotypes(old, name=MARKERS.name, position=pd.Series(range(N), MARKERS.name[::-1]))


def test_the_selector_reads_new_files_as_a_fit_does(old, new, filled, y, rng):
    selector = StabilitySelector(n_features=3, n_runs=10, random_state=0).fit(genotypes(old), y)
    for given in genotypes(new), rewritten(new, rng), genotypes(new)[:, [8, 5, 2]]:
        assert selector.transform(given) == pytest.approx(filled[:, [2, 5, 8]])


def test_estimators_report_the_names_of_markers(old, y):
    selector = StabilitySelector(n_features=3, n_runs=10, random_state=0).fit(genotypes(old), y)
    model = SparseRegressorCV(alphas=5, cv=3).fit(genotypes(old), y)
    names = ["snp2", "snp5", "snp8"]
    assert list(selector.get_feature_names_out()) == list(model.cv_result_.selected()) == names
    assert list(selector.stability_.feature_names) == list(MARKERS.name)
