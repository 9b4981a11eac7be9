"""Harrell's concordance of risk scores with survival times."""

import numpy as np

from slep._core.types import Array
from slep._ext.core.concordance import ordered_pairs
from slep.losses.risk_sets import risk_sets


def concordance(targets: Array, scores: Array, weights: Array) -> Array:
    """For each fit, the fraction of the comparable pairs in a stratum that it orders correctly.

    Equal scores count half. A sample that is censored at the time of a death has outlived it. NaN
    if there is no such pair.
    """
    sets = risk_sets(targets, weights, np.array([0, len(weights)]), is_efron=False)
    weights = weights[sets.order]
    ordered, pairs = np.transpose([ordered_pairs(sets, weights, own[sets.order]) for own in scores])
    return ordered / np.where(pairs > 0, pairs, np.nan)
