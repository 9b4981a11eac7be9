import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from bed_reader import to_bed

import slep
from benchmarks.genetics import real_data
from slep import genetics
from slep.penalties import L1, Group

pytestmark = pytest.mark.skipif(
    "SLEP_GENETICS_DATA" not in os.environ and not real_data.available(),
    reason="needs Debian's gemma-doc and r-cran-qtl: see benchmarks/genetics/real_data.py",
)


@pytest.fixture(scope="module")
def mice():
    """All mice, at the markers that are common among those with a CD8 value."""
    X, chromosome, position, traits = real_data.mice()
    frequency = X[~np.isnan(traits[:, 0])].mean(axis=0) / 2
    kept = (frequency >= 0.01) & (frequency <= 0.99)
    return X[:, kept], chromosome[kept], position[kept], traits[:, 0]


def test_kinship_and_reml_match_the_figures_published_with_gemma(mice):
    X, _, _, y = mice
    K, seen = genetics.kinship(X), ~np.isnan(y)
    assert X.shape[1] == 10768
    np.testing.assert_allclose(K[0, :3], [0.3350590, -0.0227226, 0.0103535], atol=5e-8)
    K = K[np.ix_(seen, seen)]
    K += K.mean() - K.mean(axis=0) - K.mean(axis=1)[:, None]
    null = genetics.null_fit(y[seen], K, reml=True)
    assert (null.delta, null.heritability) == pytest.approx((0.231007, 0.608801), abs=2e-6)

    def inflation(X, y):
        return np.median(len(y) * (y @ X) ** 2 / (X**2).sum(axis=0) / (y @ y)) / 0.4549

    X, y = X[seen] - X[seen].mean(axis=0), y[seen] - y[seen].mean()
    spectrum = genetics.relatedness.Spectrum.of(K, np.arange(len(K)), np.empty((len(K), 0)))
    root = spectrum.whiten(np.eye(len(K)), null.delta)
    assert inflation(X, y) == pytest.approx(21.4, abs=0.05)
    assert inflation(root @ X, root @ y) == pytest.approx(0.79, abs=0.005)


@pytest.mark.parametrize("model", ["lasso", "lmm-lasso"])
def test_the_first_marker_to_enter_is_on_chromosome_17(model, tmp_path):
    prefix, ids, traits = real_data.mice_as_plink(tmp_path)
    table = genetics.associate(prefix, ids, ["CD8"], traits[:, 0], model, n_markers=1)
    assert len(table.samples) == 1410
    assert set(table.markers.chromosome[table.score > 0]) == {"17"}


def test_the_mice_have_their_known_locus_and_none_once_they_are_permuted(tmp_path, rng):
    prefix, ids, traits = real_data.mice_as_plink(tmp_path)
    table = genetics.associate(prefix, ids, "CD8", traits[:, 0])
    assert table.markers.chromosome[0] == "17"
    assert 0 < table.significant.sum() < 10
    assert table.inflation == pytest.approx([0.79], abs=0.01)
    assert not genetics.associate(prefix, ids, "CD8", rng.permutation(traits[:, 0])).score.any()
    plain = genetics.associate(prefix, ids, "CD8", traits[:, 0], "lasso")
    assert (plain.inflated, round(plain.inflation[0])) == (("CD8",), 21)


@pytest.mark.parametrize("model", genetics.MODELS)
def test_the_plants_have_their_known_loci_and_none_once_they_are_permuted(model, tmp_path, rng):
    """Markers 19 and 99 are GD.160C on chromosome 1 and GH.117C on chromosome 5."""
    (X, Y), ids, prefix = real_data.plants(), list(map(str, range(158))), tmp_path / "plants.bed"
    chromosomes = np.repeat(list("12345"), [28, 19, 25, 18, 27])
    to_bed(prefix, 2 * (X - 1), {"iid": ids, "chromosome": chromosomes})
    table = genetics.associate(prefix, ids, range(24), Y, model)
    assert {19, 99} <= set(table.index[table.significant])
    assert not genetics.associate(prefix, ids, range(24), rng.permutation(Y), model).score.any()


def test_chromosome_19_has_the_known_layers(mice):
    X, chromosome, position, _ = mice
    chosen = (chromosome == 19) & ~np.isnan(position)
    layers = genetics.ld_layers(X[:, chosen], position=position[chosen])
    assert (chosen.sum(), *layers.max(axis=1) + 1) == (220, 15, 66, 128)


def test_the_plants_traits_have_the_known_graph():
    X, Y = real_data.plants()
    edges = genetics.correlation_graph(Y)
    assert (X.shape, Y.shape) == ((158, 117), (158, 24))
    assert (len(edges), np.sum(edges[:, 2] < 0)) == (95, 28)


def test_the_tree_predicts_the_plants_traits_best():
    X, Y = real_data.plants()
    X = genetics.Genotypes(X - 1).toarray()
    X, Y = ((Z - Z.mean(axis=0)) / Z.std(axis=0) for Z in (X, Y))
    fold = np.arange(158) % 5
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(5)]
    errors = [
        slep.cross_validate(X, Y, penalty, cv=folds, n_lambdas=30, min_ratio=0.03).mean
        for penalty in (L1(), Group(), genetics.TreeGuided())
    ]
    best = np.min(errors, axis=1)
    assert best == pytest.approx([0.371, 0.366, 0.362], abs=0.002)
    assert best[0] > best[1] > best[2]
    assert errors[0][0] == pytest.approx(1.02, abs=0.01)


def test_the_example_ranks_markers_and_draws_them(tmp_path, monkeypatch, capsys):
    picture = tmp_path / "loci.png"
    arguments = [real_data.MICE, "--model", "tree", "--plot", picture]
    monkeypatch.setattr("sys.argv", ["mouse_loci.py", *map(str, arguments)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/mouse_loci.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines()[2].split()[1] == "17"
    assert picture.read_bytes().startswith(b"\x89PNG")
