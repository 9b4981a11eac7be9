"""Count the pairs of survival times that risk scores put in order, in time m·log(m)."""

cimport numpy as cnp

from slep._ext.core.arrays cimport bytes_of, doubles_of, indices_of

import numpy as np

cnp.import_array()


def ordered_pairs(sets, cnp.ndarray masses not None, cnp.ndarray risks not None):
    """The weight of the pairs in which the first to die has the greater score, and that of all.

    `sets` are the RiskSets of slep.losses, and the weights and risk scores follow their order. A
    pair weighs the product of its weights. Equal scores count half, and tied deaths are no pair.
    """
    cdef Py_ssize_t time, j, start = 0, rank = 0, m = len(risks), times = len(sets.deaths)
    cdef cnp.ndarray places = np.argsort(risks), numbers = np.empty(m, np.intp)
    cdef cnp.ndarray sums = np.zeros(2 * (m + 1))
    cdef const double* weights = doubles_of(masses)
    cdef const double* scores = doubles_of(risks)
    cdef const Py_ssize_t* ascending = indices_of(places)
    cdef const Py_ssize_t* firsts = indices_of(sets.firsts)
    cdef const Py_ssize_t* deaths = indices_of(sets.deaths)
    cdef const unsigned char* opens_stratum = bytes_of(sets.opens_stratum)
    cdef Py_ssize_t* ranks = <Py_ssize_t*> cnp.PyArray_DATA(numbers)
    # The weight at risk by rank of score: in Fenwick's tree of partial sums, and one by one.
    cdef double* tree = <double*> cnp.PyArray_DATA(sums)
    cdef double* equal = tree + m + 1
    cdef double ordered = 0, pairs = 0, at_risk = 0
    with nogil:
        for j in range(m):
            rank += j == 0 or scores[ascending[j]] != scores[ascending[j - 1]]
            ranks[ascending[j]] = rank
        for time in range(times):
            if opens_stratum[time]:
                for j in range(start, firsts[time]):
                    clear(tree, rank, ranks[j])
                    equal[ranks[j]] = 0
                start, at_risk = firsts[time], 0
            # The deaths of the later time join those who were censored since this one.
            for j in range(start if opens_stratum[time] else deaths[time - 1], deaths[time]):
                add(tree, rank, ranks[j], weights[j])
                equal[ranks[j]] += weights[j]
                at_risk += weights[j]
            for j in range(deaths[time], firsts[time + 1]):
                ordered += weights[j] * (sum_below(tree, ranks[j]) + equal[ranks[j]] / 2)
                pairs += weights[j] * at_risk
    return ordered, pairs


cdef inline void add(double* tree, Py_ssize_t size, Py_ssize_t rank, double weight) noexcept nogil:
    while rank <= size:
        tree[rank] += weight
        rank += rank & -rank


cdef inline void clear(double* tree, Py_ssize_t size, Py_ssize_t rank) noexcept nogil:
    while rank <= size and tree[rank]:
        tree[rank] = 0
        rank += rank & -rank


cdef inline double sum_below(const double* tree, Py_ssize_t rank) noexcept nogil:
    cdef double result = 0
    rank -= 1
    while rank:
        result += tree[rank]
        rank &= rank - 1
    return result
