"""The fused lasso penalty (Tibshirani et al. 2005)."""

cimport numpy as cnp
from libc.math cimport fabs
from libc.string cimport memset

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport Features, feature
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.penalty cimport Box, Face, Pair, Penalty
from slep._ext.penalties.total_variation cimport denoise
from slep._ext.simd.vectors cimport absolute_sum, add_scaled, soft_threshold, total

cnp.import_array()


cdef class Fused(Penalty):
    """l1·‖x‖₁ + fusion·Σ|x_{j+1} - x_j|.

    The live features are laid out in a chain, with zeros for the dead ones between them. More
    than 2·fusion/l1 zeros stay 0 whatever their neighbours do, so longer runs are cut short.
    """

    def __init__(self, Py_ssize_t n, double l1, double fusion):
        Penalty.__init__(self, n)
        self.l1 = l1
        self.fusion = fusion
        self.screens = self.has_faces = l1 > 0
        self.places = self.integers(n)
        self.chain = self.doubles(n)
        self.scratch = self.doubles(4 * n)

    cdef int restrict(self, Features live) except -1 nogil:
        cdef Py_ssize_t i, longest = self.n, place = 0, following = 0
        self.live = live
        if live.index == NULL:
            return 0
        if 2 * self.fusion < self.n * self.l1:
            longest = <Py_ssize_t> (2 * self.fusion / self.l1) + 1
        for i in range(live.count):
            place += min(live.index[i] - following, longest)
            self.places[i] = place
            place += 1
            following = live.index[i] + 1
        self.chain_length = place + min(self.n - following, longest)
        return 0

    cdef void spread(self, const double* x) noexcept nogil:
        cdef Py_ssize_t i
        memset(self.chain, 0, self.chain_length * sizeof(double))
        for i in range(self.live.count):
            self.chain[self.places[i]] = x[i]

    cdef double value(self, const double* x) except? -1 nogil:
        cdef double size = absolute_sum(x, self.live.count)
        cdef Py_ssize_t steps = self.n - 1
        if self.live.index != NULL:
            self.spread(x)
            x, steps = self.chain, self.chain_length - 1
        add_scaled(self.scratch, x + 1, -1, x, steps)
        return self.l1 * size + self.fusion * absolute_sum(self.scratch, steps)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        # Thresholding after the total-variation step is exact (Friedman et al. 2007).
        cdef Py_ssize_t i
        if self.live.index == NULL:
            denoise(x, x, self.n, tau * self.fusion, self.scratch)
        else:
            self.spread(x)
            denoise(self.chain, self.chain, self.chain_length, tau * self.fusion, self.scratch)
            for i in range(self.live.count):
                x[i] = self.chain[self.places[i]]
        soft_threshold(x, x, tau * self.l1, self.live.count)
        return 0

    cdef Py_ssize_t count_edges(self) except -1 nogil:
        return self.live.count

    cdef int find_face(self, const double* x, Face* face) except -1 nogil:
        """The sets are the runs of equal entries."""
        cdef Py_ssize_t i, j, earlier = -2
        cdef double before
        cdef int own
        face.count = face.pair_count = 0
        for i in range(self.live.count):
            j, face.sets[i] = feature(self.live, i), -1
            if x[i] == 0:
                continue
            before = x[i - 1] if j == earlier + 1 else 0
            if x[i] != before:
                face.slopes[face.count] = 0
                face.count += 1
            face.sets[i] = own = face.count - 1
            # Both neighbours count as 0 at first. One of the same sign then takes that back.
            face.slopes[own] += self.l1 + self.fusion * ((j > 0) + (j < self.n - 1))
            if before and (before > 0) == (x[i] > 0):
                face.slopes[own if fabs(x[i]) <= fabs(before) else own - 1] -= 2 * self.fusion
                if x[i] != before:
                    face.pairs[face.pair_count] = (
                        Pair(own - 1, own) if fabs(x[i]) < fabs(before) else Pair(own, own - 1)
                    )
                    face.pair_count += 1
            earlier = j
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        """A run stays 0 if no interval of it gains by moving up or down as one.

        The gain is Σ (±g_j - lam·l1), less lam·fusion for each end inside the run, and plus that
        for each end beside a live feature, which may pull it along. `up` and `down` are the best
        gains of the intervals that end at j, without the term for that end.
        """
        cdef double cut = lam * self.l1, jump = lam * self.fusion, up = 0, down = 0, excess
        cdef double* gains = self.scratch
        cdef Py_ssize_t j, n = self.n
        for j in range(n):
            excess = gradient.radius[j] - cut
            up = max(up, -jump) + (excess - gradient.centre[j])
            down = max(down, -jump) + (excess + gradient.centre[j])
            gains[j] = max(up, down)
            if alive[j] or gains[j] > jump:
                revive(alive, gains, j, jump)
                up = down = jump
        if n > 0 and gains[n - 1] > 0:
            revive(alive, gains, n - 1, jump)
        return 0


cdef inline void revive(
    unsigned char* alive, const double* gains, Py_ssize_t j, double jump
) noexcept nogil:
    """Make feature j live, and those before it that it may pull along."""
    alive[j] = 1
    while j > 0 and not alive[j - 1] and gains[j - 1] > -jump:
        j -= 1
        alive[j] = 1


cdef struct Summary:
    double flattening  # the least fusion that makes the step constant
    Py_ssize_t jumps


def fuse_rows(cnp.ndarray V, double l1, double fusion):
    """The proximal point of a non-empty vector, or of each row of a matrix, in C order.

    Returns it, its dual, and flsa's `infor`: 0, 0 and the last row's `Summary` before thresholding.
    """
    cdef Py_ssize_t row, n = V.shape[V.ndim - 1], rows = cnp.PyArray_SIZE(V) // n
    cdef cnp.npy_intp[2] dual_shape = [rows, n - 1]
    cdef cnp.ndarray X = cnp.PyArray_EMPTY(V.ndim, V.shape, cnp.NPY_DOUBLE, 0)
    cdef cnp.ndarray Z = cnp.PyArray_EMPTY(V.ndim, &dual_shape[2 - V.ndim], cnp.NPY_DOUBLE, 0)
    cdef Workspace memory = Workspace()
    cdef double* scratch = memory.doubles(4 * n)
    cdef const double* v = doubles_of(V)
    cdef double* x = <double*> cnp.PyArray_DATA(X)
    cdef double* z = <double*> cnp.PyArray_DATA(Z)
    cdef Summary last = Summary(0, 0)
    with nogil:
        for row in range(rows):
            last = fuse(x + row * n, z + row * (n - 1), v + row * n, n, fusion, scratch)
        soft_threshold(x, x, l1, rows * n)
    cdef cnp.npy_intp four = 4
    cdef cnp.ndarray infor = cnp.PyArray_EMPTY(1, &four, cnp.NPY_DOUBLE, 0)
    (<double*> cnp.PyArray_DATA(infor))[:4] = [0, 0, last.flattening, last.jumps]
    return X, Z, infor


cdef Summary fuse(
    double* x, double* z, const double* v, Py_ssize_t n, double fusion, double* scratch
) noexcept nogil:
    """The total-variation step x, and its dual z."""
    cdef double mean = total(v, n) / n
    cdef Py_ssize_t j
    denoise(x, v, n, fusion, scratch)
    cdef Summary summary = write_dual(z, x, v, n, fusion, mean)
    if summary.jumps and fusion >= summary.flattening:
        # The jumps are rounding error.
        for j in range(n):
            x[j] = mean
        summary.jumps = 0
    return summary


cdef inline Summary write_dual(
    double* z, const double* x, const double* v, Py_ssize_t n, double fusion, double mean
) noexcept nogil:
    """z_j = Σ_{i ≤ j} (x_i - v_i), kept feasible against rounding."""
    cdef Summary summary = Summary(0, 0)
    cdef double dual = 0, dual_of_mean = 0
    cdef Py_ssize_t j
    for j in range(n - 1):
        dual += x[j] - v[j]
        dual_of_mean += mean - v[j]
        z[j] = max(min(dual, fusion), -fusion)
        summary.flattening = max(fabs(dual_of_mean), summary.flattening)
        summary.jumps += x[j + 1] != x[j]
    return summary
