"""How often `associate` finds a marker in traits with no signal. It should be about 5%.

Each study has 300 samples at 600 linked markers, half of them rare. Every other study has three
traits with a correlation of 0.7, each missing in a tenth of the samples; the rest have one trait.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from bed_reader import to_bed
from scipy.stats import binom

from slep import genetics

SHAPES = {
    "normal": lambda z: z,
    "log-normal": np.exp,
    "10% cases": lambda z: (z > np.quantile(z, 0.9, axis=0)).astype(float),
}
# Whether the samples are siblings, and the share of a trait's variance that is inherited.
SAMPLES = {"unrelated": (False, 0), "families": (True, 0), "families, heritable": (True, 0.5)}
MIXED = ("lmm-lasso", "tgslmm")
SIBLINGS, BLOCK = 6, 5


def haplotypes(rng, count, frequencies):
    """Within a block, a marker mostly has the rank of the block among the haplotypes."""
    ranks = rng.random((count, len(frequencies) // BLOCK)).repeat(BLOCK, axis=1)
    return np.where(rng.random(ranks.shape) < 0.3, rng.random(ranks.shape), ranks) < frequencies


def genotypes(rng, m, n, in_families):
    frequencies = np.where(
        rng.random(n) < 0.5, rng.uniform(0.01, 0.03, n), rng.uniform(0.05, 0.5, n)
    )
    if not in_families:
        return haplotypes(rng, 2 * m, frequencies).reshape(2, m, n).sum(axis=0, dtype=np.int8)
    parents = haplotypes(rng, 4 * m // SIBLINGS, frequencies).reshape(2, 2, -1, n)
    parents = parents.repeat(SIBLINGS, axis=2)
    is_first = (rng.random((2, m, n // BLOCK)) < 0.5).repeat(BLOCK, axis=2)
    return np.where(is_first, *parents).sum(axis=0, dtype=np.int8)


class Population:
    """PLINK files, and traits that no marker in them acts on."""

    def __init__(self, rng, prefix, samples, m=300, n=600):
        in_families, self.heritability = SAMPLES[samples]
        counts = genotypes(rng, m, 2 * n, in_families)
        self.rng, self.prefix, self.ids = rng, prefix, [f"s{i}" for i in range(m)]
        to_bed(f"{prefix}.bed", np.ascontiguousarray(counts[:, :n]), {"iid": self.ids})
        self.untyped = counts[:, n:] - counts[:, n:].mean(axis=0)
        component = np.linalg.svd(counts[:, :n] - counts[:, :n].mean(axis=0), False)[0][:, 0]
        self.covariates = np.column_stack([rng.normal(size=m), component * np.sqrt(m)])

    def _correlated(self, m, k):
        return 0.7**0.5 * self.rng.normal(size=(m, 1)) + 0.3**0.5 * self.rng.normal(size=(m, k))

    def associate(self, model, shape, k, has_covariates, **options):
        m, n = self.untyped.shape
        inherited = self.untyped @ self._correlated(n, k)
        z = (1 - self.heritability) ** 0.5 * self._correlated(m, k)
        z += self.heritability**0.5 * inherited / inherited.std(axis=0)
        W = self.covariates if has_covariates else None
        Y = SHAPES[shape](z + W @ [[0.5], [0.25]] if has_covariates else z)
        if k > 1:
            Y[self.rng.random(Y.shape) < 0.1] = np.nan
        options |= {"covariates": W, "random_state": self.rng, "progress": False}
        return genetics.associate(self.prefix, self.ids, range(k), Y, model, **options)


def measure(seed, studies, models, kinds):
    """For each cell, one row per study: whether it has a marker, and one without a warning."""
    rng, found = np.random.default_rng(seed), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for samples, study in product(kinds, range(studies)):
            population = Population(rng, Path(folder, f"{samples} {study}"), samples)
            for model, shape, has_covariates in product(models, SHAPES, (False, True)):
                table = population.associate(model, shape, 1 + 2 * (study % 2), has_covariates)
                cell = samples, model, shape, has_covariates
                has_marker = table.significant.any()
                found[cell].append((has_marker, has_marker and not table.inflated))
    return {cell: np.array(rows) for cell, rows in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--studies", type=int, default=100, help="per cell")
    parser.add_argument("--models", nargs="+", default=genetics.MODELS, choices=genetics.MODELS)
    parser.add_argument("--samples", nargs="+", default=list(SAMPLES), choices=list(SAMPLES))
    given = parser.parse_args()
    found, holds = measure(given.seed, given.studies, given.models, given.samples), True
    cells = list(product(SHAPES, (False, True)))
    heads = [f"{shape}, covariates" if covariates else shape for shape, covariates in cells]
    for samples in given.samples:
        print(f"\n{samples}: percent of {given.studies} studies with a marker\n")
        print(f"| | {' | '.join(heads)} | all | and no warning |\n{'|---' * (len(heads) + 3)}|")
        for model in given.models:
            rows = np.array([found[(samples, model, *cell)] for cell in cells])
            shares = [*rows[..., 0].mean(axis=1), *rows.mean(axis=(0, 1))]
            print(f"| {model} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |")
            if model in MIXED or not SAMPLES[samples][1]:
                holds &= rows[..., 0].sum() <= binom.ppf(0.999, rows[..., 0].size, 0.05)
    claim = "where its assumptions are met, no model is above 5% by more than chance"
    print(f"\n{'holds' if holds else 'FAILS'}: {claim}")
    sys.exit(not holds)


if __name__ == "__main__":
    main()
