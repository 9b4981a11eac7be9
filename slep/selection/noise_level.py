"""The default path of stability selection, which ends where permuted responses begin to select.

If a half-sample of noise selects feature j with the chance p_j, then the expected number of
features that reach the threshold π is at most Σ p_j² / (2π - 1) (Shah and Samworth, 2013). The sum
is the number of features that two permuted half-samples have in common on average. So it can be
counted, whatever the groups, correlations and units of the features.
"""

import math
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from slep._core.extras import require
from slep._core.types import Array, Indices
from slep.selection.draws import Sampler
from slep.selection.fitter import PathFitter
from slep.selection.permutation import permuted, ranks
from slep.selection.protocols import predicts_held_out
from slep.selection.workers import Workers

# The half-samples that are permuted.
PERMUTATIONS = 40
# The greatest Σ p_j². At a threshold of 0.6 it allows half a false feature.
IN_COMMON = 0.1
# The path of a permuted half-sample, in shares of its lambda_max. The first leaves no doubt that
# only unpenalised features are in use.
_SHARES = np.append(2, np.geomspace(0.99, 0.4, 18))


class _Probe(NamedTuple):
    """A half-sample's lambda_max; and once it is permuted, its features and where they enter."""

    lambda_max: float
    features: Indices
    entries: Array


def lambdas_above_noise(
    fitter: PathFitter, count: int, sampler: Sampler, workers: Workers
) -> Array:
    """From the usual lambda_max of a half-sample down to where permuted ones begin to agree."""
    sampler = deepcopy(sampler)  # the runs draw the same halves with this path as with a given one
    seeds = sampler.rng.integers(2**63, size=PERMUTATIONS).tolist()
    draws = zip(sampler.halves(PERMUTATIONS, paired=True), seeds, strict=True)
    job = partial(_probe, replace(fitter, lambdas=_SHARES, relative=True), sampler.unit_of_row)
    probes: list[_Probe] = []
    if callable(workers.progress):  # it counts the runs
        workers = replace(workers, progress=False)
    # These few short paths are not worth sending A to other processes twice.
    with require("joblib", "selection").parallel_config("threading"):
        workers.run(job, draws, PERMUTATIONS, probes.append)
    firsts = [probe.entries.max() for probe in probes if len(probe.entries)]
    top = max(float(np.median([probe.lambda_max for probe in probes])), *firsts, 0) or 1.0
    end = max(_where_they_agree(probes), _SHARES[-1] * np.median(firsts)) if firsts else top
    return np.geomspace(end, top, count)[::-1].copy()


def _where_they_agree(probes: list[_Probe]) -> float:
    """The lambda below which two probes have more than IN_COMMON features in common, or 0."""
    entries = np.concatenate([probe.entries for probe in probes])
    order = np.argsort(-entries, kind="stable")
    features = np.concatenate([probe.features for probe in probes])[order]
    # Each entry makes a pair with every earlier one of the same feature.
    pairs = np.cumsum(ranks(features)) / math.comb(len(probes), 2)
    return float(entries[order][pairs > IN_COMMON].max(initial=0))


def _probe(fitter: PathFitter, groups: Indices | None, draw: tuple[Indices, int]) -> _Probe:
    rows, seed = draw
    fitter = fitter.imputed_from(rows)
    null = replace(fitter, lambdas=_SHARES[:1]).fit(rows)
    if predicts_held_out(null):  # on its training rows a random effect would fit the noise too
        rows = np.setdiff1d(np.arange(fitter.pool.m), rows)
    fitted = fitter.pool.predictions(null, rows)[0]
    fits = permuted(fitter, rows, fitted, groups, np.random.default_rng(seed)).fit(rows)
    coef, k = fits.nonzeros, math.prod(fits.coef_shape[1:])
    features, places = np.unique(fitter.pool.columns_of(coef.indices // k), return_index=True)
    steps = np.searchsorted(coef.indptr, places, "right") - 1
    # A feature that is first used at one lambda may have entered just below the one before.
    entries = np.minimum(fits.lambdas, fits.lambda_max)[steps[steps > 0] - 1]
    return _Probe(null.lambda_max, features[steps > 0], entries)
