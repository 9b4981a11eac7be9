"""Each result prints briefly, and the names in it stay text."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from raw_tables import clinic
from saved_models import genotypes, waves

import slep
from slep import genetics
from slep.penalties import L1, Fused, Group

NASTY = "<b>&$x$\x1b[2J\n\u202e\ud800"


def results(rng):
    n, k = 3000, 30
    names = pd.Index([f"{NASTY}{'x' * 200}{j}" for j in range(n)], object)
    T = pd.DataFrame(waves(n), columns=names)
    Y, G = T.iloc[:, :k], genotypes(50, names[:50])
    y, groups = Y.iloc[:, 0], Group({name: [name] for name in names})
    cv = slep.cross_validate(T, y, groups, [2.0], cv=2)
    dense = replace(slep.fit(T, Y, L1(), 20.0), coef=rng.normal(size=(n, k)))
    stable = slep.stability_selection(T, y, L1(), [0.1], n_runs=2, threshold=0.1)
    mixed = genetics.mixed_path(G, Y, L1(), n_lambdas=2, min_ratio=0.5)
    fused = genetics.absolute_fused_path(G, y, Fused(0.1), [1.0])
    table = genetics.marker_table(G, np.arange(50), np.ones((50, k)), names[:k])
    return [cv, cv.path, cv.best, dense, stable, mixed, mixed[1], fused, fused[0], table]


def test_every_result_is_short_and_harmless(rng):
    for result in results(rng):
        text, page = repr(result), ElementTree.fromstring(result._repr_html_())
        assert len(text.splitlines()) < 32
        assert all(line.isprintable() and len(line) <= 300 for line in text.splitlines())
        assert {part.tag for part in page.iter()} <= {
            *["div", "p", "table", "thead", "tbody", "tr", "th", "td"]
        }
        assert "<b>&$x$" in text
        assert " ".join(page.itertext()).split() == text.split()


def test_a_fit_shows_its_intercept_coefficients_and_groups(rng):
    T, y = clinic(rng)
    groups = Group({"old": ["age"], "place": ["site"]})
    fit = slep.fit(T[["age", "site"]], (y > 5).rename("ill"), groups, 0.01, "logistic")
    rows = [line.split() for line in repr(fit).splitlines()]
    assert ["(intercept)", f"{fit.intercept:.4g}"] in rows
    assert ["site=east", f"{fit.coef[1]:.4g}", "place"] in rows
    assert "response 'ill', True against False" in repr(fit)
    assert "NOT converged" not in repr(fit)
    assert "NOT converged" in repr(replace(fit, converged=False))


def test_a_long_fit_shows_its_largest_coefficients():
    fit = replace(slep.fit(waves(3), waves(1)[:, 0], L1(), 1.0), coef=-np.arange(100.0))
    shown = [line.split()[0] for line in repr(fit).splitlines()[5:-1]]
    assert shown == list(map(str, range(80, 100)))


def test_each_result_names_the_ids_that_were_left_out(rng):
    T, y = clinic(rng)
    T["patient"] = [f"p{i}" for i in T.index]
    cv = slep.cross_validate(T, y, L1(), [1.0], cv=2)
    for result in cv, cv.path, cv.best, slep.stability_selection(T, y, L1(), n_runs=2):
        assert "left out as IDs: 'patient'" in repr(result)


def test_a_path_says_which_columns_enter_first():
    A = pd.DataFrame(waves(3), columns=list("abc"))
    fits = slep.path(A, A @ [1, 0, 3], L1(), [1.0, 1000, 40])
    assert "first to enter: 'c', 'a'" in repr(fits)


@pytest.mark.parametrize("k", [1, 30])
def test_a_null_fit_shows_its_heritabilities(k):
    null = genetics.mixed_fit(genotypes(50), waves(k), L1(), 1e9).null
    lines = repr(null).splitlines()
    assert lines[2].split()[1] == f"{np.ravel(null.heritability)[0]:.4g}"
    assert len(lines) < 25
