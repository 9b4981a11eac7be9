"""Find how groups of coordinates nest, or that they do not."""

cimport numpy as cnp
from libc.string cimport memset

from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.forests cimport Forest

import numpy as np

cnp.import_array()

cdef Py_ssize_t MOST_NODES = 2 ** 31 - 2


class OverlapError(ValueError):
    """The group numbered `args[0]` repeats a coordinate, or overlaps another without nesting."""


cdef class Nesting(Workspace):
    """A forest over `size` coordinates. It never changes."""


cdef int allocate(Forest* forest, Workspace owner, Py_ssize_t nodes, Py_ssize_t runs) except -1:
    if nodes > MOST_NODES:
        raise ValueError(f"there are {nodes} groups; the limit is {MOST_NODES}")
    forest.nodes, forest.runs = nodes, runs
    forest.weights = <double*> owner.reserve(12 * (nodes + runs) + 8)
    forest.starts = <Py_ssize_t*> (forest.weights + nodes)
    forest.parents = <int*> (forest.starts + runs + 1)
    forest.owners = forest.parents + nodes
    forest.starts[0] = 0
    return 0


def blocks(Py_ssize_t size, cnp.ndarray starts=None, cnp.ndarray weights=None):
    """Disjoint groups between the boundaries `starts`, which default to one group a coordinate."""
    cdef Nesting nesting = Nesting.__new__(Nesting)
    cdef Forest* forest = &nesting.forest
    cdef const Py_ssize_t* cuts = nesting.hold_indices(starts)
    cdef const double* given = nesting.hold_doubles(weights)
    cdef Py_ssize_t group, node = 0, count = size if starts is None else starts.shape[0] - 1
    nesting.size = size
    allocate(forest, nesting, count, count)
    for group in range(count):
        forest.starts[node + 1] = cuts[group + 1] if cuts else group + 1
        forest.weights[node], forest.owners[node] = given[group] if given else 1, node
        node += forest.starts[node + 1] > forest.starts[node]
    forest.nodes = forest.runs = node
    for group in range(node):
        forest.parents[group] = node
    return nesting


cdef struct Sets:
    # Set i is members[firsts[i]:stops[i]], or that range itself if there are no members.
    const Py_ssize_t* firsts
    const Py_ssize_t* stops
    const Py_ssize_t* members
    const Py_ssize_t* order  # the set that becomes each node; NULL for the order given


cdef struct Marks:
    int* owners  # by coordinate: the least node around it
    int* visitors  # by coordinate: the last node that listed it
    int* tops  # by node: some ancestor, or itself
    int* hits  # by node: how many of its coordinates the new node has listed
    int* is_leaf  # by node: whether it is a range with no child
    int* adopted  # the children of the new node


cdef inline Py_ssize_t set_of(Sets sets, Py_ssize_t node) noexcept nogil:
    return sets.order[node] if sets.order else node


cdef inline int top_of(int* tops, int node) noexcept nogil:
    while tops[node] != node:
        tops[node] = tops[tops[node]]
        node = tops[node]
    return node


cdef inline bint claim_whole(int* owners, Py_ssize_t size, int node) noexcept nogil:
    """Give the coordinates to the node, if none has an owner."""
    cdef Py_ssize_t i
    for i in range(size):
        if owners[i] >= 0:
            return False
    for i in range(size):
        owners[i] = node
    return True


cdef inline bint add_node(Sets sets, Marks marks, Forest* forest, int node) noexcept nogil:
    """Adopt the trees that the node's set touches; False unless it holds each of them whole."""
    cdef Py_ssize_t coordinate, child_set, i, children = 0, none = forest.nodes
    cdef Py_ssize_t position = sets.firsts[set_of(sets, node)]
    cdef Py_ssize_t stop = sets.stops[set_of(sets, node)], taken
    cdef int child
    marks.tops[node], marks.hits[node], forest.parents[node] = node, 0, none
    marks.is_leaf[node] = False
    if not sets.members and claim_whole(marks.owners + position, stop - position, node):
        marks.is_leaf[node] = True
        return True
    while position < stop:
        coordinate = position
        if sets.members:
            coordinate = sets.members[position]
            if marks.visitors[coordinate] == node:
                return False
            marks.visitors[coordinate] = node
        if marks.owners[coordinate] < 0:
            marks.owners[coordinate] = node
            position += 1
            continue
        child = top_of(marks.tops, marks.owners[coordinate])
        child_set = set_of(sets, child)
        if marks.hits[child] == 0:
            marks.adopted[children] = child
            children += 1
        # A child that is listed at these very positions is passed in one step.
        taken = 1
        if sets.firsts[child_set] == position and sets.stops[child_set] <= stop:
            taken = sets.stops[child_set] - position
        marks.hits[child] += taken
        position += taken
    for i in range(children):
        child = marks.adopted[i]
        if marks.hits[child] != sets.stops[set_of(sets, child)] - sets.firsts[set_of(sets, child)]:
            return False
        forest.parents[child] = marks.tops[child] = node
    return True


cdef Py_ssize_t first_misfit(
    Sets sets, Marks marks, Forest* forest, Py_ssize_t size
) noexcept nogil:
    """Add the nodes in order; the set at which that fails, or -1."""
    cdef int node
    memset(marks.owners, -1, (2 * size if sets.members else size) * sizeof(int))
    for node in range(forest.nodes):
        if not add_node(sets, marks, forest, node):
            return set_of(sets, node)
    return -1


cdef void list_runs(Sets sets, Marks marks, Forest* forest, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i = 0, runs = 0
    cdef int owner
    while i < size:
        owner = marks.owners[i]
        forest.starts[runs], forest.owners[runs] = i, forest.nodes if owner < 0 else owner
        runs += 1
        if owner >= 0 and marks.is_leaf[owner]:
            i = sets.stops[set_of(sets, owner)]
        while i < size and marks.owners[i] == owner:
            i += 1
    forest.starts[runs], forest.runs = size, runs


def nested(
    Py_ssize_t size, cnp.ndarray firsts not None, cnp.ndarray stops not None,
    cnp.ndarray weights not None, cnp.ndarray members=None,
):
    """The groups members[firsts[i]:stops[i]], or those ranges themselves, in any order.

    All indices are intp and in range. Raises OverlapError unless any two groups nest or are apart.
    """
    cdef Nesting nesting = Nesting.__new__(Nesting)
    cdef Workspace temporary = Workspace()
    cdef Forest* forest = &nesting.forest
    cdef Py_ssize_t i, misfit, nodes = firsts.shape[0]
    cdef const double* given = temporary.hold_doubles(weights)
    cdef Sets sets
    cdef Marks marks
    sets.firsts = temporary.hold_indices(firsts)
    sets.stops = temporary.hold_indices(stops)
    sets.members, sets.order = temporary.hold_indices(members), NULL
    # What lasts is taken first, so that the rest leaves no hole: that halved the time of altra.
    nesting.size = size
    allocate(forest, nesting, nodes, size if members is not None else min(size, 2 * nodes + 1))
    marks.tops = <int*> temporary.reserve((4 * nodes + size * (1 + (members is not None))) * 4)
    marks.hits, marks.adopted = marks.tops + nodes, marks.tops + 2 * nodes
    marks.is_leaf, marks.owners = marks.tops + 3 * nodes, marks.tops + 4 * nodes
    marks.visitors = marks.owners + size

    # Most trees come children first, and need no sorting.
    if first_misfit(sets, marks, forest, size) >= 0:
        sets.order = temporary.hold_indices(np.argsort(stops - firsts, kind="stable"))
        misfit = first_misfit(sets, marks, forest, size)
        if misfit >= 0:
            raise OverlapError(misfit)

    for i in range(nodes):
        forest.weights[i] = given[set_of(sets, i)]
    list_runs(sets, marks, forest, size)
    return nesting
