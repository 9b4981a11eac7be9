"""The Hardy-Weinberg test and the filters of samples."""

import shutil
import subprocess
from fractions import Fraction
from math import factorial

import numpy as np
import pytest
from bed_reader import to_bed
from numpy.testing import assert_allclose, assert_array_equal

from slep import genetics
from slep.genetics import Genotypes


@pytest.fixture
def calls(rng):
    """403 samples at 300 markers, with any frequency, inbreeding and share of gaps."""
    shape, frequency = (403, 300), rng.random(300) ** 3
    one, other = rng.random((2, *shape)) < frequency
    counts = 1.0 * one + np.where(rng.random(shape) < rng.random(300) ** 4, one, other)
    counts[rng.random(shape) < 0.2 * rng.random((403, 1)) ** 3] = np.nan
    counts[:, 0], counts[:, 1], counts[:, 2] = 1, 0, np.nan
    return counts


def exact_p_value(column):
    first, mixed, second = (int((column == count).sum()) for count in range(3))

    def weight(k):
        ways = factorial(first - k) * factorial(mixed + 2 * k) * factorial(second - k)
        return Fraction(2 ** (mixed + 2 * k), ways)

    weights = list(map(weight, range(-(mixed // 2), min(first, second) + 1)))
    return float(sum(w for w in weights if w <= weight(0)) / sum(weights))


@pytest.mark.parametrize("m", [1, 4, 6, 13, 403])
def test_the_p_values_are_those_of_exact_fractions(m, calls):
    expected = [exact_p_value(column) for column in calls[:m, :100].T]
    assert_allclose(Genotypes(calls)[:m, :100].hardy_weinberg, expected, rtol=1e-11)


def test_a_p_value_too_small_for_a_double_is_0():
    counts = np.column_stack([np.ones(100_000), 2 * (np.arange(100_000) % 2)])
    assert Genotypes(counts).hardy_weinberg.tolist() == [0, 0]


@pytest.mark.skipif(not shutil.which("plink1.9"), reason="needs Debian's plink1.9")
def test_the_filters_keep_what_plink_keeps(calls, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    to_bed("all.bed", calls, {"chromosome": ["1"] * 300, "bp_position": np.arange(1, 301)})
    limits = "--mind 0.1 --geno 0.03 --maf 0.02 --hwe 0.001"
    for flags in "--hardy --out all", f"{limits} --make-bed --out kept":
        command = f"plink1.9 --bfile all --memory 200 {flags}".split()
        subprocess.run(command, check=True, capture_output=True)
    G, theirs = genetics.read_plink("all"), genetics.read_plink("kept")
    assert_allclose(G.hardy_weinberg, np.loadtxt("all.hwe", skiprows=1, usecols=8), rtol=6e-4)
    ours = G[G.passing_samples(0.1)].filter(0.02, 0.03, 0.001)
    assert 20 < ours.shape[1] < G[G.passing_samples(0.1)].filter(0.02, 0.03).shape[1]
    assert_array_equal(ours.samples, theirs.samples)
    assert_array_equal(ours.markers.name, theirs.markers.name)


def test_males_do_not_cost_the_x_chromosome(rng):
    G = Genotypes(2 * rng.integers(2, size=(200, 4)), chromosome=["1", "X", "chrY", "mt"])
    assert G.filter(min_hwe=1e-6).markers.chromosome.tolist() == ["X", "chrY", "mt"]
    assert G[:, 1:].passing_samples(heterozygosity_sd=3).tolist() == list(range(200))
    with pytest.raises(ValueError, match="inbred"):
        G[:, :1].filter(min_hwe=1e-6)


def test_samples_with_many_gaps_or_unusual_heterozygosity_do_not_pass(rng):
    counts = rng.binomial(2, 0.3, (50, 2000)).astype(float)
    counts[4, :500], counts[9, :600], counts[20], counts[30] = (
        np.nan,
        1,
        np.nan,
        counts[30] // 2 * 2,
    )
    G = Genotypes(counts)
    assert_allclose(G.sample_missing_rate, np.isnan(counts).mean(axis=1))
    assert_allclose(G.heterozygosity[:20], (np.ma.masked_invalid(counts) == 1).mean(axis=1)[:20])
    assert np.delete(np.arange(50), G.passing_samples(0.1, 2.5)).tolist() == [4, 9, 20, 30]
    assert len(G.passing_samples()) == 50


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda G: G.filter(min_hwe=2), "min_hwe is 2"),
        (lambda G: G.passing_samples(10), "max_sample_missing is 10"),
        (lambda G: G.passing_samples(0), "none of the 403 samples"),
        (lambda G: G.passing_samples(heterozygosity_sd=0), "heterozygosity_sd"),
    ],
)
def test_bad_limits_are_refused(call, message, calls):
    with pytest.raises(ValueError, match=message):
        call(Genotypes(calls))
