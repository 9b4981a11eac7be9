"""Each marker's own p-value, against PLINK 1.9, GEMMA and first principles."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from recorded_study import IDS, recorded, simulated, write_plink
from scipy import stats

import slep
from slep import genetics
from slep.genetics import scan

COUNTS, TRAITS, W = simulated()


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_plink("study", COUNTS)


def p_values(values, model, prefix="study", **options):
    """In the order of the files."""
    names = range(np.reshape(values, (len(IDS), -1)).shape[1])
    table = genetics.associate(prefix, IDS, names, np.asarray(values), model, **options)
    return table.p_values[np.argsort(table.index)].squeeze(), table


@pytest.mark.parametrize("covariates", [None, W], ids=["alone", "covariates"])
@pytest.mark.parametrize(("test", "trait"), [("linear", "y"), ("logistic", "status")])
def test_p_values_and_inflation_are_those_of_plink(test, trait, covariates):
    plink = recorded()[test if covariates is None else f"{test}, covariates"]
    found, table = p_values(TRAITS[trait], "lasso", covariates=covariates)
    np.testing.assert_allclose(found, plink["values"], rtol=6e-4)  # it prints four digits
    # PLINK divides by 0.456, and takes t² for χ².
    assert table.inflation == pytest.approx([plink["inflation"]], rel=0.005)


@pytest.mark.parametrize("covariates", [None, W], ids=["alone", "covariates"])
def test_those_of_a_mixed_model_are_those_of_gemma(covariates):
    gemma = recorded()["mixed" if covariates is None else "mixed, covariates"]
    found, table = p_values(TRAITS["y"], "lmm-lasso", covariates=covariates)
    np.testing.assert_allclose(np.log(found), np.log(gemma["values"]), rtol=1e-3, atol=1e-3)
    assert table.null.delta == pytest.approx(gemma["delta"], rel=1e-5)
    inflation = stats.chi2.isf(np.median(gemma["values"]), 1) / stats.chi2.median(1)
    assert table.inflation == pytest.approx([inflation], rel=2e-3)


@pytest.mark.parametrize("trait", TRAITS)
def test_each_trait_is_tested_on_its_own_samples(trait, rng):
    Y = np.where(rng.random((200, 2)) < 0.2, np.nan, TRAITS[[trait, trait]])
    together = p_values(Y, "multitask", covariates=W)[0]
    for t in 0, 1:
        np.testing.assert_allclose(
            together[:, t], p_values(Y[:, t], "lasso", covariates=W)[0], 1e-5
        )


@pytest.mark.parametrize(("trait", "model"), [("y", "lmm-lasso"), ("status", "lasso")])
def test_a_large_study_has_exact_small_p_values_and_close_other_ones(trait, model, monkeypatch):
    exact = p_values(TRAITS[trait], model, covariates=W)[0]
    monkeypatch.setattr(scan, "EXACT_MULTIPLICATIONS", 0)
    quick = p_values(TRAITS[trait], model, covariates=W)[0]
    small = exact < 0.003
    assert small.any()
    np.testing.assert_allclose(quick[small], exact[small], rtol=1e-6)
    assert 1e-4 < np.median(np.abs(np.log(quick / exact))) < 0.05


@pytest.mark.parametrize(("trait", "model"), [("y", "lasso"), ("status", "stm"), ("y", "tgslmm")])
def test_a_marker_that_a_covariate_repeats_has_no_p_value(trait, model):
    found, table = p_values(TRAITS[trait], model, covariates=2 - COUNTS[:, 7])
    assert np.flatnonzero(np.isnan(found)).tolist() == [7]
    assert np.isfinite(table.inflation).all()


def test_a_marker_whose_carriers_are_all_cases_gets_the_likelihood_ratio_test():
    counts, is_case = COUNTS.copy(), TRAITS["status"].to_numpy() == 2
    counts[:, 0] = is_case & (np.cumsum(is_case) <= 12)
    write_plink("rare", counts)
    crossed = stats.contingency.crosstab(counts[:, 0], is_case).count
    wanted = stats.chi2_contingency(crossed, False, "log-likelihood").pvalue
    assert p_values(is_case, "lasso", "rare")[0][0] == pytest.approx(wanted, rel=1e-6)


def test_the_plots_draw_the_p_values():
    found, table = p_values(TRAITS["y"], "lmm-lasso")
    ax = slep.plot.qq(table, ax=Figure().subplots())
    expected, observed = ax.lines[-1].get_data()
    np.testing.assert_allclose(10**-observed, np.sort(found))
    np.testing.assert_allclose(10**-expected, np.arange(1, 121) / 121)
    assert ax.get_legend().get_texts()[0].get_text() == f"0: {table.inflation[0]:.2f}"
    ax = slep.plot.manhattan(table, p_values=True, ax=Figure().subplots())
    assert (ax.texts[0].get_text(), ax.texts[0].xy[1]) == (
        "rs7",
        pytest.approx(-np.log10(found[7])),
    )
    with pytest.raises(ValueError, match="no p-values"):
        slep.plot.qq(genetics.marker_table(genetics.Genotypes(COUNTS), found))
