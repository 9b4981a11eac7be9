"""The genetic models follow the names of markers, covariates and traits, and the samples' IDs."""

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed

import slep
from slep import genetics
from slep.penalties import L1, Fused

IDS = [f"p{i}" for i in range(61)]
NAMES = np.array([f"m{j}" for j in range(90)])


def fileset(path, counts, order=slice(None), first="C", second="T"):
    alleles = {"allele_1": np.full(90, first)[order], "allele_2": np.full(90, second)[order]}
    properties = {"iid": IDS[: len(counts)], "sid": NAMES[order]} | alleles
    to_bed(path, np.ascontiguousarray(counts[:, order]), properties)
    return genetics.read_plink(path)


@pytest.fixture
def frame(imputed):
    return pd.DataFrame(imputed, IDS, NAMES)


@pytest.mark.parametrize(
    ("solve", "penalty"), [(genetics.mixed_path, L1()), (genetics.absolute_fused_path, Fused(0.5))]
)
def test_another_file_is_scored_by_names_alleles_and_training_means(
    solve, penalty, counts, imputed, traits, rng, tmp_path
):
    fit = solve(fileset(tmp_path / "a.bed", counts), traits, penalty, [0.2], relative=True)[0]
    swap = rng.random(90) < 0.5
    alleles = np.where(swap, "T", "C"), np.where(swap, "C", "T")
    few = np.where(swap, 2 - counts, counts)[:5]
    new = fileset(tmp_path / "b.bed", few, rng.permutation(90), *alleles)
    np.testing.assert_allclose(fit.predict(new), fit.predict(imputed[:5]))
    with pytest.raises(ValueError, match="other alleles"):
        fit.predict(fileset(tmp_path / "c.bed", counts, second="A"))


def test_a_marker_without_an_effect_is_needed_only_for_the_kinship(frame, traits):
    plain, mixed = (
        genetics.mixed_fit(frame, traits[:, 0], L1(), 0.7, relative=True, kinship=kinship)
        for kinship in (False, None)
    )
    assert plain.coef[80] == mixed.coef[80] == 0
    gaps = frame.assign(m80=np.nan)
    np.testing.assert_allclose(plain.predict(gaps), plain.predict(frame.to_numpy()))
    with pytest.raises(ValueError, match="'m80'"):
        mixed.predict(gaps)


def test_a_fit_without_markers_predicts_the_mean(frame, traits):
    fit = genetics.mixed_fit(frame, traits, L1(), 2, relative=True, kinship=False)
    for A in frame, frame.to_numpy(), frame.to_numpy(np.int8):
        np.testing.assert_allclose(fit.predict(A), np.tile(traits.mean(axis=0), (61, 1)))


def test_covariates_and_weights_go_by_name(frame, traits, rng):
    W, weights = pd.DataFrame(rng.random((61, 2)), IDS, ["age", "dose"]), rng.uniform(1, 3, 90)
    named = L1(pd.Series(weights, NAMES)[::-1])
    fit = genetics.mixed_fit(frame, traits, named, 2, covariates=W)
    plain = genetics.mixed_fit(frame.to_numpy(), traits, L1(weights), 2, covariates=W.to_numpy())
    np.testing.assert_allclose(
        fit.predict(frame.iloc[:, ::-1], covariates=W[["dose", "age"]]),
        plain.predict(frame.to_numpy(), covariates=W.to_numpy()),
    )


def test_labels_in_another_order_are_refused(frame, traits, counts, tmp_path):
    y, K = pd.Series(traits[:, 0], IDS), pd.DataFrame(genetics.kinship(frame), IDS, IDS)
    G, fit = fileset(tmp_path / "a.bed", counts), genetics.mixed_fit(frame, y, L1(), 5, kinship=K)
    places = pd.Series(range(90), NAMES)[::-1]
    for call in (
        lambda: genetics.mixed_fit(G, y[::-1], L1(), 5),
        lambda: genetics.mixed_fit(frame, y, L1(), 5, covariates=y[::-1]),
        lambda: genetics.mixed_fit(frame, y, L1(), 5, kinship=K.iloc[::-1, ::-1]),
        lambda: genetics.null_fit(y[::-1], K),
        lambda: genetics.null_fit(y, K.iloc[:, ::-1]),
        lambda: fit.predict(frame, kinship=K[::-1]),
        lambda: fit.predict(frame, kinship=K.iloc[:, ::-1]),
        lambda: genetics.associate(tmp_path / "a", IDS, ["y"], y[::-1]),
        lambda: genetics.associate(tmp_path / "a", IDS, ["y"], y, covariates=y[::-1]),
        lambda: genetics.marker_table(G, places),
        lambda: genetics.ld_tree(frame, position=places),
    ):
        with pytest.raises(ValueError, match="in another order"):
            call()


def test_traits_go_by_their_names(counts, traits, tmp_path):
    fileset(tmp_path / "a.bed", counts)
    table = pd.DataFrame(traits, columns=list("abc"))
    first, second = (
        genetics.associate(tmp_path / "a", IDS, list("abc"), values, ratio=0.5)
        for values in (traits, table[list("cab")])
    )
    np.testing.assert_allclose(second.effects, first.effects)


def test_the_screening_rule_matches_the_columns_of_tasks(frame, traits):
    tree, y = genetics.ld_tree(frame), list(traits.T[:2])
    rule = genetics.HFS([frame, frame.iloc[:, ::-1]], y, tree, standardize=True)
    expected = slep.lambda_max([frame, frame], y, tree, standardize=True)
    assert rule.lambda_max == pytest.approx(expected)
