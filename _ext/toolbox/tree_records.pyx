"""The records of a tree file, as the parent of each node."""

cimport numpy as cnp

from slep._ext.core.arrays cimport indices_of

import numpy as np

cnp.import_array()

cdef enum:
    NONE = -1


def parents_of_records(cnp.ndarray numbers, Py_ssize_t n, Py_ssize_t root):
    """Read contiguous intp as records `node count child...`, with nodes counted from 1.

    `root` and the result count from 0. Anything but a tree on all n nodes is a ValueError.
    """
    cdef cnp.ndarray result = np.full(n, NONE, np.intp)
    cdef Py_ssize_t* parents = <Py_ssize_t*> cnp.PyArray_DATA(result)
    cdef const Py_ssize_t* words = indices_of(numbers)
    cdef bytearray has_children = bytearray(n)
    cdef Py_ssize_t i, node, child, count, start = 0, size = numbers.shape[0]
    while start < size:
        node = node_of(words[start], n)
        count = count_of(words + start + 1, size - start - 1, node)
        if count and has_children[node]:
            raise ValueError(f"node {node + 1} has two records with children; join them")
        has_children[node] |= count > 0
        for i in range(count):
            child = node_of(words[start + 2 + i], n)
            if child == root:
                raise ValueError(f"the root, {root + 1}, is a child of node {node + 1}")
            if parents[child] != NONE:
                raise ValueError(
                    f"node {child + 1} is a child of {parents[child] + 1} and again of {node + 1}"
                )
            parents[child] = node
        start += 2 + count
    check_connected(parents, n, root)
    return result


cdef Py_ssize_t node_of(Py_ssize_t word, Py_ssize_t n) except -1:
    if not 1 <= word <= n:
        raise ValueError(f"{word} is no node; nodes run from 1 to {n}")
    return word - 1


cdef Py_ssize_t count_of(const Py_ssize_t* words, Py_ssize_t size, Py_ssize_t node) except -1:
    """The number of children, from the `size` words that follow the node's."""
    if size == 0 or words[0] > size - 1:
        raise ValueError(f"the record of node {node + 1} is cut short")
    if words[0] < 0:
        raise ValueError(f"node {node + 1} has {words[0]} children")
    return words[0]


cdef int check_connected(const Py_ssize_t* parents, Py_ssize_t n, Py_ssize_t root) except -1:
    cdef cnp.ndarray marks = np.full(n, NONE, np.intp)
    cdef Py_ssize_t* visitors = <Py_ssize_t*> cnp.PyArray_DATA(marks)
    cdef Py_ssize_t j, node
    visitors[root] = n
    for j in range(n):
        # Climb until a node that an earlier climb has shown to be connected.
        node = j
        while node != NONE and visitors[node] == NONE:
            visitors[node] = j
            node = parents[node]
        if node == NONE or visitors[node] == j:
            cause = "is in or under a cycle, so it " if node != NONE else ""
            raise ValueError(f"node {j + 1} {cause}cannot be reached from the root, {root + 1}")
    return 0
