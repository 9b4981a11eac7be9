"""Put survival data in the order in which the Cox kernel sums over the samples at risk."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices

# The columns of the Cox loss's targets. A sample counts as often as `rows` repeats it.
TIME, EVENT, STRATUM, REPEATS = range(4)


class RiskSets(NamedTuple):
    """The samples that are at risk at some event, by task and stratum, from the latest on.

    Each event time t has the places firsts[t] to firsts[t + 1] of `order`: the censored samples
    that are at risk then and at no later event, and from deaths[t] on those that have the event.

    Attributes:
        ties: How many terms share each time: its deaths, or 1 under Breslow's rule.
        masses: The weight of each time's deaths.
        opens_stratum: Whether a time is the latest of its stratum.
    """

    order: Indices
    firsts: Indices
    deaths: Indices
    ties: Indices
    masses: Array
    opens_stratum: NDArray[np.bool_]


def task_strata(targets: Array, starts: Indices) -> Indices:
    """A number for each sample's task and stratum together."""
    strata = targets[:, STRATUM].astype(np.intp)
    return strata + (strata.max() + 1) * np.arange(len(starts) - 1).repeat(np.diff(starts))


def risk_sets(targets: Array, weights: Array, starts: Indices, is_efron: bool) -> RiskSets:
    used = np.flatnonzero(weights)
    times, events = targets[used, TIME], targets[used, EVENT]
    strata = task_strata(targets, starts)[used]
    order = np.lexsort((events, -times, strata))
    times, events, strata = times[order], events[order] > 0, strata[order]
    is_last = events & np.append((times[1:] != times[:-1]) | (strata[1:] != strata[:-1]), True)
    # The event time that each sample belongs to. Those censored before a stratum's first have none.
    owners, owner_strata = np.cumsum(is_last) - is_last, strata[is_last]
    is_kept = np.append(owner_strata, -1)[owners] == strata
    order, events, owners = used[order[is_kept]], events[is_kept], owners[is_kept]
    firsts, dead = np.append(0, np.flatnonzero(is_last[is_kept]) + 1), owners[events]
    ties = (
        np.bincount(dead, targets[order[events], REPEATS]) if is_efron else np.ones(len(firsts) - 1)
    )
    return RiskSets(
        order,
        firsts,
        firsts[1:] - np.bincount(dead),
        ties.astype(np.intp),
        np.bincount(dead, weights[order[events]]).astype(float),
        np.diff(owner_strata, prepend=-1) != 0,
    )
