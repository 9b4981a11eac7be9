"""Two rules that the proximal Newton steps share with the barrier method."""

from libc.math cimport sqrt


cpdef double longest_move(double largest) noexcept nogil:
    """How far one step may move a prediction, given the largest one, unless the loss is quadratic.

    Nothing brings a free coefficient back from where the loss is flat.
    """
    return 8 + largest


cpdef double orthogonal_cosine(Py_ssize_t length) noexcept nogil:
    """The cosine up to which a dual point counts as orthogonal to a column of this length.

    The rounding of a long inner product grows as the root of its length.
    """
    return 1e-14 * max(1., sqrt(length) / 30)
