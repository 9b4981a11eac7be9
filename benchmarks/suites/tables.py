"""A fit on a raw table, against the fit on its ready-made matrix plus pandas.get_dummies."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison, least_time
from slep.penalties import L1, Group

FITS = {
    "one fit": partial(slep.fit, lam=0.1, relative=True),
    "a path": partial(slep.path, progress=False),
}


def table_of(settings):
    """Every tenth column has from 3 to 8 levels."""
    rng, (m, n) = settings.rng(), settings.shape(100_000, 200)
    table = pd.DataFrame(correlated_design(rng, m, n, settings.correlation)).add_prefix("x")
    y = with_noise(rng, table.iloc[:, :12].to_numpy() @ rng.standard_normal(12))
    for j in range(0, n, 10):
        table[f"x{j}"] = pd.qcut(table[f"x{j}"], 3 + j // 10 % 6).astype(str)
    return table.copy(), y


def orthonormal(table):
    """The matrix, and the column of the table that each of its own stands for."""
    blocks = []
    for _, column in table.items():
        block = column.to_numpy()[:, None]
        if column.dtype.kind != "f":
            block = pd.get_dummies(column, drop_first=True).to_numpy(float)
            block = np.linalg.qr(block - block.mean(axis=0))[0] * np.sqrt(len(block))
        blocks.append(block)
    sizes = [block.shape[1] for block in blocks]
    return np.asfortranarray(np.hstack(blocks)), np.arange(len(blocks)).repeat(sizes)


def compare(settings, solve, form):
    table, y = table_of(settings)
    matrix, owners = orthonormal(table)
    if form == "categories":
        table = table.astype(dict.fromkeys(table.columns[::10], "category"))
    given = pl.DataFrame(table.to_dict("list")) if form == "polars" else table
    ready, raw = partial(solve, matrix, y, Group(owners)), partial(solve, given, y, L1())
    np.testing.assert_allclose(raw().objective, ready().objective, rtol=2e-6)
    calls = ready, partial(pd.get_dummies, table), raw
    fit, dummies, ours = (least_time(call, settings.repeats) for call in calls)
    return Comparison("matrix + get_dummies", fit + dummies, ours, 0.67)


def workloads(settings):
    for name, solve in FITS.items():
        for form in "words", "categories", "polars":
            yield f"{name}, {form}", partial(compare, settings, solve, form)
