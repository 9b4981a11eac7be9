"""Real data, against the numbers that R's glm, coxph and glmnet gave in r_results.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from clinical import needs_data, shipped
from numpy.testing import assert_allclose

import slep
from slep.losses import Cox
from slep.penalties import L1, Group

pytestmark = needs_data
R = json.loads(Path(__file__).with_name("r_results.json").read_text("utf-8"))
LAMBDAS = [0.1, 0.04, 0.015]


def cycle(table, period):
    return np.arange(1, len(table) + 1) % period


def assert_as_glmnet(name, x, y, penalty, loss, **options):
    """R lists each class's intercept and coefficients, one lambda after the other."""
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    fits = slep.path(x, y, penalty, LAMBDAS, loss, tol=1e-11, **options)
    ours = fits.coef
    if fits.baseline is None:
        ours = np.concatenate([fits.intercept[:, None], ours], axis=1)
    assert_allclose(np.moveaxis(np.atleast_3d(ours), 2, 0).ravel(), R[name], atol=2e-6)


@pytest.fixture
def claims(tmp_path):
    table = shipped("MASS", "Insurance", tmp_path)
    district, group, age = (table[name].cat.codes for name in ("District", "Group", "Age"))
    x = np.column_stack([*(district == level for level in (1, 2, 3)), group + 1, age + 1])
    return (
        x.astype(float),
        table["Claims"].to_numpy(float),
        np.log(table["Holders"].to_numpy(float)),
    )


@pytest.fixture
def glass(tmp_path):
    table = shipped("MASS", "fgl", tmp_path)
    return table.iloc[:, :9].to_numpy(float), table["type"].cat.codes.to_numpy()


@pytest.fixture
def veterans(tmp_path):
    table = shipped("survival", "veteran", tmp_path)
    return table[["trt", "karno", "diagtime", "age", "prior"]], table[
        ["time", "status", "celltype"]
    ]


def test_poisson_without_a_penalty_is_glm(claims):
    x, y, offset = claims
    fit = slep.fit(x, y, L1(), 0, "poisson", tol=1e-12, offset=offset)
    assert_allclose([fit.intercept, *fit.coef], R["glm"], atol=1e-7)


def test_poisson_is_glmnet(claims):
    x, y, offset = claims
    weights = 1 + cycle(y, 3) / 2
    assert_as_glmnet("poisson", x, y, L1(), "poisson", offset=offset, sample_weight=weights)


def test_multinomial_is_glmnet(glass):
    x, y = glass
    offset, weights = np.outer(cycle(y, 5) - 2, np.arange(-2.5, 3) / 10), 1 + cycle(y, 3) / 2
    assert_as_glmnet("multinomial", x, y, L1(), "multinomial", sample_weight=weights)
    assert_as_glmnet("multinomial_grouped", x, y, Group(), "multinomial")
    assert_as_glmnet("multinomial_offset", x, y, L1(), "multinomial", offset=offset)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_cox_without_a_penalty_is_coxph_and_has_its_survival_curves(ties, veterans):
    x, y = veterans
    plain = slep.fit(x, y[["time", "status"]], L1(), 0, Cox(ties), tol=1e-13)
    assert_allclose(plain.coef, R[f"coxph_{ties}"], atol=1e-7)
    offset, weights = cycle(y, 5) / 5, 1 + cycle(y, 3) / 2
    fit = slep.fit(x, y, L1(), 0, Cox(ties), tol=1e-13, offset=offset, sample_weight=weights)
    assert_allclose(fit.coef, R[f"coxph_strata_{ties}"], atol=1e-7)
    new = [0, 19, 49, 59]
    curves = fit.survival(x.iloc[new], [0.5, 10, 100, 150], y["celltype"].iloc[new], offset[new])
    assert_allclose(curves.ravel(), R[f"survival_{ties}"], atol=1e-6)


def test_cox_under_breslows_rule_is_glmnet(veterans):
    x, y = veterans
    options = {"offset": cycle(y, 5) / 5, "sample_weight": 1 + cycle(y, 3) / 2}
    assert_as_glmnet("cox", x, y[["time", "status"]], L1(), Cox("breslow"), **options)
    assert_as_glmnet("cox_strata", x, y, L1(), Cox("breslow"))
