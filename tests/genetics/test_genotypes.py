import pickle

import numpy as np
import pytest
from bed_reader import to_bed

import slep
from benchmarks.genetics.recipes import linked_counts
from benchmarks.harness import peak_memory
from slep import genetics
from slep._ext import tuning
from slep.genetics import Genotypes


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(tuning, "BLOCK_ENTRIES", 1000)


@pytest.mark.parametrize("m", [1, 2, 5, 8, 61])
def test_a_missing_call_stands_for_the_mean_of_the_others(m, counts):
    calls = np.ma.masked_invalid(counts[:m])
    expected = np.where(calls.mask, calls.mean(axis=0).filled(0), counts[:m])
    as_bytes = calls.filled(-127).astype(np.int8)
    for given in counts[:m], np.ma.array(calls.filled(7), mask=calls.mask), as_bytes:
        np.testing.assert_allclose(np.asarray(Genotypes(given)), expected, atol=1e-15)


def test_products_and_subsets_are_those_of_the_imputed_matrix(counts, imputed, rng):
    G, x, R = Genotypes(counts), rng.standard_normal(90), rng.standard_normal((61, 2))
    np.testing.assert_allclose(G @ x, imputed @ x)
    np.testing.assert_allclose(G.T @ R, imputed.T @ R)
    part = pickle.loads(pickle.dumps(G[[7, 3, 3, 60, 9], x > 0]))
    np.testing.assert_allclose(part.toarray(), imputed[[7, 3, 3, 60, 9]][:, x > 0])
    assert part.samples.tolist() == ["7", "3", "3", "60", "9"]
    assert part.markers.position.tolist() == np.flatnonzero(x > 0).tolist()


def test_filters_and_means_come_from_the_samples_at_hand(counts):
    calls = counts[:30]
    frequency, missing = np.nanmean(calls, axis=0) / 2, np.isnan(calls).mean(axis=0)
    G = Genotypes(counts)[:30]
    np.testing.assert_allclose([G.frequency, G.missing_rate], [frequency, missing])
    kept = calls[:, (np.minimum(frequency, 1 - frequency) >= 0.26) & (missing <= 0.05)]
    assert 5 < kept.shape[1] < 60
    expected = np.where(np.isnan(kept), np.nanmean(kept, axis=0), kept)
    np.testing.assert_allclose(G.filter(0.26, 0.05).toarray(), expected)


@pytest.mark.parametrize("screening", [True, False])
def test_the_solver_reads_genotypes_as_their_imputed_matrix(screening, counts, imputed, traits):
    G = Genotypes(counts)
    options = {"n_lambdas": 6, "min_ratio": 0.1, "tol": 1e-11, "rows": np.arange(3, 55)}
    ours, dense = (
        slep.path(A, traits, genetics.ld_tree(G), standardize=True, screening=screening, **options)
        for A in (G, imputed)
    )
    np.testing.assert_allclose(ours.objective, dense.objective, rtol=1e-10)
    np.testing.assert_allclose(ours[-1].predict(G), dense[-1].predict(imputed), atol=1e-5)


def test_a_missing_trait_drops_the_sample_from_that_task_alone(counts, traits, rng):
    G, seen = Genotypes(counts), rng.random(traits.shape) < 0.8
    penalty, tasks = genetics.ld_tree(G), [G[rows] for rows in seen.T]
    weighted = slep.fit(G, traits * seen, penalty, 8, sample_weight=seen, tol=1e-11)
    listed = slep.fit(tasks, [traits[seen[:, t], t] for t in range(3)], penalty, 8, tol=1e-11)
    assert weighted.coef.any()
    np.testing.assert_allclose(weighted.coef, listed.coef, atol=1e-5)


def test_genotypes_take_a_quarter_of_a_byte_an_entry(rng):
    calls = linked_counts(rng, 4000, 300)
    assert peak_memory(lambda: Genotypes(calls).filter()) < calls.size


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Genotypes([[0, 3]]), "counts holds 3"),
        (lambda: Genotypes([[0, 257]]), "counts holds 257"),
        (lambda: Genotypes([[0.5, 1]]), "counts .*fractional"),
        (lambda: Genotypes([0, 1]), "counts .*samples x markers"),
        (lambda: Genotypes([[0, 1]], chromosome=[1]), "chromosome"),
        (lambda: Genotypes([[0, 2], [0, 2]]).filter(), "none of the 2 markers"),
        (lambda: Genotypes([[0, 1]]).filter(min_maf=5), "min_maf"),
        (lambda: Genotypes([[0, 1]])[:, 0], "toarray"),
    ],
)
def test_bad_genotypes_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.fixture
def prefix(counts, tmp_path):
    properties = {
        "fid": [f"f{i % 7}" for i in range(61)],
        "iid": [f"s#{i}" for i in range(61)],
        "chromosome": ["2"] * 40 + ["X"] * 49 + ["0"],
        "bp_position": [-9, *range(100, 9000, 100)],
    }
    to_bed(tmp_path / "study.v2.bed", counts, properties)
    return f"{tmp_path}/study.v2"


def edit(path, change):
    with open(path, "r+b") as file:
        changed = change(file.read())
        file.seek(0)
        file.truncate(file.write(changed))


def test_plink_files_give_back_their_calls_and_places(prefix, imputed):
    G = genetics.read_plink(prefix + ".bed")
    np.testing.assert_allclose(G.toarray(), imputed)
    assert (G.samples[3], G.markers.chromosome[50], G.markers.position[50]) == ("s#3", "X", 5000)
    assert np.flatnonzero(np.isnan(G.markers.position)).tolist() == [0, 89]


def test_samples_come_in_the_order_asked_for(prefix, counts):
    for samples in ["s#9", "s#2"], [("f2", "s#9"), ("f2", "s#2")]:
        G = genetics.read_plink(prefix, samples)
        np.testing.assert_array_equal(G.toarray(), Genotypes(counts[[9, 2]]).toarray())
    with pytest.raises(ValueError, match=r"samples holds .*1 are not in"):
        genetics.read_plink(prefix, ["s#9", "nobody"])


def test_spaces_quotes_a_byte_order_mark_and_windows_lines_change_nothing(prefix):
    clean = genetics.read_plink(prefix)
    for ending in ".bim", ".fam":
        edit(prefix + ending, lambda text: text.replace(b"\t", b"  ").replace(b"\n", b"\r\n"))
        edit(prefix + ending, lambda text: b"\xef\xbb\xbf" + text + b"\r\n")
        edit(prefix + ending, lambda text: text.replace(b"s#7", b'"s#7"'))
    edit(prefix + ".bim", lambda text: text.replace(b"\n2 ", b"\n2.0 "))
    G = genetics.read_plink(prefix)
    np.testing.assert_equal(vars(G.markers), vars(clean.markers))
    np.testing.assert_equal((G.samples, G.toarray()), (clean.samples, clean.toarray()))


@pytest.mark.parametrize(
    ("ending", "change", "message"),
    [
        (".bed", lambda data: data[:-1], "must belong together"),
        (".bed", lambda data: b"abc" + data[3:], "not a PLINK 1"),
        (".fam", lambda text: b"", "is empty"),
        (".fam", lambda text: b"FID IID PAT MAT SEX PHENO\n" + text, "header"),
        (".fam", lambda text: text.replace(b"s#1 ", b"s#0 "), "2 times"),
        (".bim", lambda text: b"1 a 0 5\n" + text, "line 1 of"),
        (".bim", lambda text: text.replace(b"1500", b"1 500"), "7 columns"),
        (".bim", lambda text: text.replace(b"1500", b"1.500"), "whole number"),
        (".bim", lambda text: b"CHR SNP CM BP A1 A2\n" + text, "header"),
    ],
)
def test_a_damaged_file_is_named(prefix, ending, change, message):
    edit(prefix + ending, lambda text: change(text.replace(b"\t", b" ") if b"s#" in text else text))
    with pytest.raises(ValueError, match=message):
        genetics.read_plink(prefix, ["s#0"])


IDS = [f"s#{i}" for i in range(61)]


@pytest.mark.parametrize("model", genetics.MODELS)
def test_each_model_ranks_the_strongest_locus_first_in_any_order_of_samples(
    model, prefix, imputed, traits, rng
):
    traits[rng.random(traits.shape) < 0.1] = np.nan
    order, options = rng.permutation(61), {"n_markers": 8, "max_missing": 0.5}
    table = genetics.associate(prefix, IDS, ["a", "b", "c"], traits, model, **options)
    ids, values = [*np.array(IDS)[order], "stranger"], np.vstack([traits[order], [9, 9, 9]])
    again = genetics.associate(prefix, ids, ["a", "b", "c"], values, model, **options)
    np.testing.assert_equal(again.columns(), table.columns())
    assert (again.unmatched, table.unmatched) == (1, 0)
    assert abs(np.corrcoef(imputed[:, [10, table.index[0]]].T)[0, 1]) > 0.8
    assert np.count_nonzero(table.score) >= 8


def test_effects_are_those_of_the_standardised_lasso_in_the_units_of_the_trait(
    prefix, imputed, traits
):
    y, options = 1000 * traits[:, 0], {"ratio": 0.3, "max_missing": 1, "tol": 1e-11}
    table = genetics.associate(prefix, IDS, ["y"], y, "lasso", **options)
    fit = slep.fit(imputed, y, slep.penalties.L1(), 0.3, tol=1e-11, relative=True, standardize=True)
    np.testing.assert_allclose(table.to_frame()["effect_y"], fit.coef[table.index], atol=0.01)
    standardised = np.abs(fit.coef) * imputed.std(axis=0) / y.std()
    np.testing.assert_allclose(table.score, np.sort(standardised)[::-1], atol=1e-5)


def test_a_covariate_takes_over_the_locus_that_it_carries(prefix, imputed, traits):
    covariate = np.where(np.arange(61) == 5, np.nan, imputed[:, 10])
    options = {"ratio": 0.8, "max_missing": 1, "covariates": covariate}
    table = genetics.associate(prefix, IDS, ["y"], traits[:, 0], "lasso", **options)
    assert (table.index[0], len(table.samples)) == (50, 60)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ids": [f"x{i}" for i in range(61)]}, "none of the IDs"),
        ({"ids": ["s#0"] * 61}, "given 61 times"),
        ({"ids": IDS[1:]}, "ids and covariates need"),
        ({"traits": ["a", "a", "b"]}, "traits .*3 different names"),
        ({"values": np.ones((61, 3))}, "'a' does not vary"),
        ({"model": "ridge"}, 'model .*must be "lasso", '),
        ({"ratio": 0}, "ratio"),
    ],
)
def test_a_bad_study_is_refused(changes, message, prefix, traits):
    with pytest.raises(ValueError, match=message):
        genetics.associate(
            prefix, **{"ids": IDS, "traits": list("abc"), "values": traits} | changes
        )


def test_the_plot_lays_chromosomes_out_in_their_natural_order():
    from matplotlib.figure import Figure

    places = ["10", "2", "X", "2", "2"], [5, 900, 7, 100, np.nan]
    G = Genotypes(np.eye(5), *places, name=["a", "$b", "c", "d", "e"])
    ax = slep.plot.manhattan(genetics.marker_table(G, [3, 5, 0, 1, 2]), ax=Figure().subplots())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["2", "10", "X", "?"]
    points = np.vstack([line.get_xydata() for line in ax.lines])
    assert points[np.argsort(points[:, 0]), 1].tolist() == [1, 5, 3, 2]
    assert ax.texts[0].get_text() == r"\$b"
