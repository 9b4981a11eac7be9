"""Simulated data for the structured models. Each recipe takes a random generator first."""

import numpy as np

from slep.genetics import Genotypes
from slep.penalties import Tree


def layered_tree(p, weights="unit"):
    """Blocks of 20, 10 and 1 features."""
    groups = [block for size in (1, 10, 20) for block in np.arange(p).reshape(-1, size)]
    return Tree(groups, np.sqrt([len(group) for group in groups]) if weights == "sqrt" else None)


def stm(rng, n, p, tasks=8):
    """Zhang et al. (2018): one block of 10 is active in a fifth of the blocks of 20."""
    B = np.zeros((p, tasks))
    for block in rng.choice(p // 20, p // 100, replace=False):
        first = 20 * block + 10 * rng.integers(2)
        B[first : first + 10] = rng.standard_normal((10, tasks))
    X = [rng.standard_normal((p, n)).T for _ in range(tasks)]
    return X, [x @ b + 0.01 * rng.standard_normal(n) for x, b in zip(X, B.T, strict=True)], B


def linked_counts(rng, n, p, founders=6, block=20, repeats=0.0):
    """Allele counts as bytes. Each haplotype copies a founder, and switches every `block` or so.

    A share `repeats` of the markers split the founders as the marker before does.
    """
    counts = np.empty((p, n), np.int8)
    copied = rng.integers(founders, size=(2, n))
    for j in range(p):
        if rng.random() < 1 / block:
            switching = rng.random((2, n)) < rng.random() ** 0.3
            copied = np.where(switching, rng.integers(founders, size=(2, n)), copied)
        if not (j and repeats and rng.random() < repeats):
            alleles = rng.permutation(founders) < rng.integers(1, founders // 2 + 1)
        counts[j] = (alleles[copied] ^ (rng.random((2, n), np.float32) < 0.02)).sum(axis=0)
    return counts.T


def linked_study(rng, n, p, tasks=4, loci=30):
    """Genotypes on 22 chromosomes, and traits that some runs of 5 markers explain by half."""
    G = Genotypes(linked_counts(rng, n, p, repeats=0.45), chromosome=1 + 22 * np.arange(p) // p)
    B = np.zeros((p, tasks))
    for first in rng.choice(p - 5, loci, replace=False):
        B[first : first + 5] = rng.standard_normal((5, tasks))
    signal = G @ B
    return G, signal / signal.std(axis=0) + rng.standard_normal((n, tasks)), B


def _training_and_validation(rng, draw, B):
    sets = [draw(), draw()]
    return [(X, X @ B + rng.standard_normal((len(X), B.shape[1]))) for X in sets], B


def _snp_sets(rng, n, B):
    frequencies = rng.uniform(0.1, 0.5, len(B))
    return _training_and_validation(rng, lambda: 1.0 * rng.binomial(2, frequencies, (n, len(B))), B)


def one_graph(rng, effect):
    """Trait groups of 3, 3 and 4, with 3, 4 and 4 SNPs of their own, and two shared SNPs."""
    B = np.zeros((50, 10))
    B[:3, :3] = B[3:7, 3:6] = B[7:11, 6:] = B[11, :6] = B[12] = effect
    return _snp_sets(rng, 100, B)


def two_graphs(rng, effect):
    """Three blocks of 5 correlated features act on 4 traits each."""
    B = np.zeros((60, 12))
    for k in range(3):
        B[5 * k : 5 * k + 5, 4 * k : 4 * k + 4] = effect

    def draw():
        shared = np.repeat(rng.standard_normal((50, 12)), 5, axis=1)
        return 0.7**0.5 * shared + 0.3**0.5 * rng.standard_normal((50, 60))

    return _training_and_validation(rng, draw, B)


def nested_traits(rng, effect):
    """60 traits in clusters of 20, 10 and 5, each with 3 SNPs of its own."""
    B = np.zeros((200, 60))
    clusters = [cluster for size in (20, 10, 5) for cluster in np.arange(60).reshape(-1, size)]
    for i, cluster in enumerate(clusters):
        B[3 * i : 3 * i + 3, cluster] = effect
    return _snp_sets(rng, 150, B)


def grouped_responses(rng, n, p, responses):
    """Chen, Lin et al. (2012): groups of 10 responses share features, as do adjacent groups."""
    X = rng.standard_normal((n, p))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    B = np.zeros((p, responses))
    for width, share in (10, 0.1), (20, 0.05), (30, 0.01):
        for first in range(0, responses - width + 1, 10):
            B[rng.choice(p, round(share * p), replace=False), first : first + width] = 1
    return X, X @ B + rng.standard_normal((n, responses)), B


def confounded(rng, n=1000, p=5000, responses=50):
    """Liu et al. (2017): 10 populations shape both X and Y, and supports descend along a tree."""
    Z = rng.random((10, p))[np.arange(n) * 10 // n]
    X = Z + 0.001**0.5 * rng.standard_normal((n, p))
    active = np.zeros((p, responses), bool)
    _hand_down(rng, active, np.arange(responses), np.sort(rng.choice(p, p // 20, replace=False)))
    B = active * (np.arange(p)[:, None] + 5 + rng.standard_normal(active.shape))
    confounder = Z @ rng.standard_normal((p, responses))
    return X, X @ B + confounder + 0.05 * rng.standard_normal((n, responses)), B


def _hand_down(rng, active, responses, support):
    if len(responses):
        active[support, responses[0]] = True
        rest, left = responses[1:], rng.random(len(responses) - 1) < 0.5
        unused = np.setdiff1d(np.arange(len(active)), support)[: len(support)]
        _hand_down(rng, active, rest[left], np.union1d(support, unused))
        _hand_down(rng, active, rest[~left], support[: len(support) // 2])
