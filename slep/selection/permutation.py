"""Responses that no penalised feature explains, made by moving them among the samples."""

from copy import copy
from dataclasses import replace

import numpy as np

from slep._core.types import Array, Indices
from slep.selection.draws import crossed, renumbered
from slep.selection.fitter import PathFitter
from slep.selection.pool import SamplePool
from slep.solve.samples import GREATEST_OFFSET

# Under an offset or unpenalised covariates, responses move only among this many similar units.
NEIGHBOURS = 8


def permuted(
    fitter: PathFitter,
    rows: Indices,
    fitted: Array,
    groups: Indices | None,
    rng: np.random.Generator,
) -> PathFitter:
    """The model, with permuted responses on these rows. Each takes its weight along.

    What the offset, the intercepts and unpenalised features have `fitted` stays: a quantity has
    only its residuals moved (Freedman and Lane, 1983). The noise of any other response depends on
    its fitted value, so it moves to a sample with a similar one, and an offset makes up the rest.
    """
    pool, weights = copy(fitter.pool), fitter.weights(rows)
    loss, places = pool.loss, np.arange(len(rows))
    if weights is not None:
        places = np.flatnonzero(weights[rows].reshape(len(rows), -1).any(axis=1))
    rows, fitted = rows[places], fitted[places]
    levels = np.zeros(len(rows)) if loss.is_of_residuals else fitted.reshape(len(rows), -1)[:, 0]
    donors = _donors(pool, rows, rows if groups is None else groups[rows], levels, rng)
    pool.y, change = _moved(pool.y, rows, donors), fitted[donors] - fitted
    # For two labels the neighbours are enough, and so a solver for those need not take an offset.
    has_two_labels = loss.has_classes and not loss.joins_columns
    if loss.is_of_residuals:
        pool.y[rows] -= change
    elif pool.offset is not None or (change.any() and not has_two_labels):
        offset = np.zeros((pool.m, *fitted.shape[1:]))
        offset[rows] = change
        if pool.offset is not None:
            offset = (offset.T + pool.offset.T).T
        pool.offset = offset.clip(-GREATEST_OFFSET, GREATEST_OFFSET)
    pool.weights = None if weights is None else _moved(weights, rows, donors)
    return replace(fitter, pool=pool, class_weight=None)


def ranks(labels: Indices) -> Indices:
    """How often each label has occurred before."""
    order = np.argsort(labels, kind="stable")
    return np.argsort(order) - np.searchsorted(labels[order], labels)


def _moved(values: Array, rows: Indices, donors: Indices) -> Array:
    moved = values.copy()
    moved[rows] = values[rows[donors]]
    return moved


def _donors(
    pool: SamplePool, rows: Indices, units: Indices, levels: Array, rng: np.random.Generator
) -> Indices:
    """For each row, the place among the rows of its new response, of the same task and set."""
    sets = np.zeros(len(rows), np.intp)
    if pool.matched is not None:
        sets = renumbered(pool.matched[rows])
        units = renumbered(crossed(sets, units))
        # A set that is one unit has no other to swap with, so its own rows change places.
        is_whole = np.bincount(units)[units] == np.bincount(sets)[sets]
        units = np.where(is_whole, len(rows) + np.arange(len(rows)), units)
    cuts = np.searchsorted(rows, pool.starts[1:-1])
    donors = np.arange(len(rows))
    for task in np.split(donors.copy(), cuts):
        donors[task] = task[_swapped(units[task], sets[task], levels[task], rng)]
        before, after = (np.ptp(pool.targets[rows[own]], axis=0) for own in (task, donors[task]))
        if np.any((before > 0) & (after == 0)):  # groups of unequal size have lost a rare class
            donors[task] = task[_swapped(task, sets[task], levels[task], rng)]
    return donors


def _swapped(units: Indices, sets: Indices, levels: Array, rng: np.random.Generator) -> Indices:
    """Give each unit the rows of another of its set, which are cut short or repeated to fit."""
    _, leaders, unit_of_row, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    order, sets = rng.permutation(len(sizes)), sets[leaders]
    partner = order.copy()
    if (has_levels := np.ptp(levels) > 0) or np.ptp(sets) > 0:
        means = np.bincount(unit_of_row, levels) / sizes
        order = order[np.lexsort((means[order], sets[order]))]
        blocks = ranks(sets[order]) // (NEIGHBOURS if has_levels else len(order))
        partner[order] = order[np.lexsort((rng.random(len(order)), blocks, sets[order]))]
    members, firsts = np.argsort(unit_of_row, kind="stable"), np.cumsum(sizes) - sizes
    other = partner[unit_of_row]
    return members[firsts[other] + ranks(unit_of_row) % sizes[other]]
