"""Watch the features outside the working set: prove that they stay 0, or let them in."""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.features cimport Features, every_feature, flagged
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.coarse cimport coarse_product_cost, coarse_size, copying_cost
from slep._ext.designs.packed cimport Price
from slep._ext.penalties.penalty cimport Box
from slep._ext.screening.gradient_bound cimport GradientBound
from slep._ext.simd.vectors cimport extrapolate

# A bound pays once a product costs this many nanoseconds, and a few times what the bound does.
cdef double WORTH_BOUNDING = 30_000
# So many features may always enter at once.
cdef double FEW = 40


@cython.final
cdef class WorkingSet(Workspace):
    """The n flags `kept` name the features that are always live.

    `estimate` is the whole gradient at the last check: exact on the features that were in doubt,
    and elsewhere the centre of the bound. That errs about √m times less than the bound allows,
    so it serves to forecast who enters next. `passes` and `columns_read` count the work.
    """

    def __init__(self, Iterate state not None, kept):
        cdef Py_ssize_t n = state.n, size = state.n * state.k
        self.state, self.design = state, state.design
        self.kept = <const unsigned char*> self.hold(kept)
        self.base = <unsigned char*> self.zeros(n // 8 + 2)
        self.flags = <unsigned char*> self.zeros(n // 8 + 2)
        self.index = self.integers(n + 8)
        self.estimate, self.earlier = self.zeros(size), self.zeros(size)
        self.gathered, self.zero = self.doubles(size), self.zeros(2 * size)
        if not kept.all() and state.design.matrix.product_cost > max(WORTH_BOUNDING, 8.0 * n):
            self.bound, self.radius = GradientBound(state.design, True), self.doubles(size)

    cdef int take_whole(self, const double* dual) except -1 nogil:
        self.design.correlate(dual, every_feature(self.state.n), self.estimate)
        if self.bound is not None:
            self.bound.remember(dual, self.estimate)
        self.passes += 1
        self.expected_passes += 1
        self.stale_debt = self.coarse_debt = 0
        return 0

    cdef Py_ssize_t violators(self, const double* dual, const double* gradient) except -1 nogil:
        """How many outside features the penalty cannot screen at Âᵀ·dual, given its live rows."""
        cdef Py_ssize_t k = self.state.k
        self.checks += 1
        self.flag_live(False)
        if self.state.live.count == self.state.n:
            memcpy(self.estimate, gradient, self.state.size * sizeof(double))
            return 0
        if self.bound is not None and self.bound.kept and self.clear_suspects(dual):
            scatter_rows(self.estimate, gradient, self.state.live, k)
            return self.outsiders(Box(self.estimate, self.radius), self.state.lam)
        self.take_whole(dual)
        return self.outsiders(Box(self.estimate, self.zero), self.state.lam)

    cdef bint clear_suspects(self, const double* dual) except -1 nogil:
        """Compute the gradient where the bound leaves doubt; False if a whole pass is due instead.

        Doubt has two causes. Each is cured once it has cost as much as its cure: staleness by a
        pass over the coarse copy, if there is one, and coarseness by an exact pass.
        """
        cdef double whole = self.design.product_cost, refresh = self.refresh_cost(), cost, stale
        cdef bint is_fresh = False
        cdef Features suspects
        cdef Price price
        cdef Box box
        while True:
            if self.coarse_debt > whole or self.stale_debt > whole == refresh:
                return False
            if self.stale_debt > refresh and not is_fresh:
                self.bound.remember_coarsely(dual)
                self.stale_debt, is_fresh = 0, True
            self.bound.fit(dual)
            self.bound.draw_box(self.zero)
            box = self.bound.box
            suspects = Features(self.index, self.outsiders(box, self.state.lam))
            price = self.design.columns.price(suspects)
            cost, stale = min(price.use + price.packing / 2, 1e100), self.stale_share()
            if is_fresh or cost * stale <= refresh:
                break
            self.stale_debt = cost
        self.stale_debt += 0 if is_fresh else cost * stale
        self.coarse_debt += cost * (1 - stale)
        if cost > whole or (suspects.count and not self.design.by_columns(suspects)):
            return False
        self.settle_suspects(dual, box, suspects)
        return True

    cdef double refresh_cost(self) noexcept nogil:
        """That of a coarse pass if a copy exists or has been earned, and else of an exact one."""
        cdef double whole = self.design.product_cost, coarse = coarse_product_cost(self.design)
        if self.bound.coarse is not None or (
            not self.design.matrix.sparse and coarse < whole / 2
            and self.expected_passes * whole >= copying_cost(self.design)
            and self.design.columns.can_lend(coarse_size(self.design), 2 * self.state.live.count)
        ):
            return coarse * (1 + self.state.k) / 2 if self.design.layout.shared else coarse
        return whole

    cdef double stale_share(self) noexcept nogil:
        cdef Py_ssize_t task
        cdef double stale = 0, coarse = 0
        for task in range(self.state.k):
            stale += self.bound.distances[task]
            coarse += self.bound.coarse_distance(task)
        return stale / (stale + coarse)

    cdef int settle_suspects(self, const double* dual, Box box, Features suspects) except -1 nogil:
        """Take the box, with the exact gradient in place of its rows for the suspects."""
        cdef Py_ssize_t k = self.state.k
        memcpy(self.estimate, box.centre, self.state.n * k * sizeof(double))
        memcpy(self.radius, box.radius, self.state.n * k * sizeof(double))
        if suspects.count:
            self.design.correlate(dual, suspects, self.gathered)
        scatter_rows(self.estimate, self.gathered, suspects, k)
        scatter_rows(self.radius, self.zero, suspects, k)
        self.columns_read += suspects.count
        return 0

    cdef bint admit(self, const double* gradient, double level, double most) except -1 nogil:
        """Add to `base` whoever is not screened at this level, and make them all live.

        If they are more than `most`, a higher level picks the strongest, and True is returned.
        """
        cdef Box box = Box(gradient, self.zero)
        cdef Py_ssize_t count = self.outsiders(box, level)
        cdef bint crowded = count > most
        cdef double low = level, high = 0, middle
        for _ in range(30 if crowded else 0):
            middle = sqrt(low) * sqrt(high) if high else 1.5 * low * (low / level)
            count = self.outsiders(box, middle)
            if most / 3 < count <= most or high < 1.001 * low and high:
                break
            low, high = (middle, high) if count > most else (low, middle)
        if crowded and count == 0:
            self.outsiders(box, low)
        for count in range(self.state.n):
            self.flags[count] |= self.base[count]
        self.state.revive(self.flags)
        return crowded

    cdef int forecast(self, double stride, double level) except -1 nogil:
        """Keep the support, and add those who would enter if the gradient went on as it has."""
        extrapolate(self.gathered, self.estimate, self.earlier, stride, self.state.n * self.state.k)
        memcpy(self.earlier, self.estimate, self.state.n * self.state.k * sizeof(double))
        self.flag_live(True)
        return self.admit(self.gathered, level, FEW + self.state.live.count)

    cdef int keep_support(self) except -1 nogil:
        """With whoever it may pull along, as a penalty is restricted only to screened sets."""
        self.flag_live(True)
        return self.admit(self.zero, self.state.lam, self.state.n)

    cdef void flag_live(self, bint nonzero_only) noexcept nogil:
        cdef Py_ssize_t i
        memcpy(self.base, self.kept, self.state.n)
        for i in range(self.state.live.count):
            self.base[self.state.live.index[i]] |= not (nonzero_only and self.state.is_zero(i))

    cdef Py_ssize_t outsiders(self, Box gradient, double level) except -1 nogil:
        """Count those beyond `base` that cannot be screened; leave them in `flags` and `index`."""
        cdef Py_ssize_t j, n = self.state.n
        cdef unsigned char* flags = self.flags
        cdef const unsigned char* base = self.base
        if level > 0 and self.state.penalty.screens:
            memcpy(flags, base, n)
            self.state.penalty.screen(gradient, level, flags)
        else:
            memset(flags, 1, n)
        for j in range(n):
            flags[j] ^= base[j]
        return flagged(flags, n, self.index).count


cdef inline void scatter_rows(
    double* out, const double* rows, Features features, Py_ssize_t k
) noexcept nogil:
    cdef Py_ssize_t i, task
    for i in range(features.count):
        for task in range(k):
            out[features.index[i] * k + task] = rows[i * k + task]
