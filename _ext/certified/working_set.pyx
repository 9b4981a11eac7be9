"""Watch the features outside the working set: prove that they stay 0, or let them in."""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.features cimport Features, every_feature, flagged
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix
from slep._ext.designs.packed cimport Price
from slep._ext.penalties.penalty cimport Box
from slep._ext.screening.gradient_bound cimport GradientBound
from slep._ext.screening.refresh cimport RefreshPolicy
from slep._ext.simd.vectors cimport extrapolate
from slep._ext.tuning cimport (
    BOUNDED_FEATURE_NS, BOUNDED_PRODUCT_NS, CHEAP_SHARE, CONVERTED_NONZEROS, FEW_ENTRANTS,
)


@cython.final
cdef class WorkingSet(Workspace):
    """The n flags `kept` name the features that are always live.

    `estimate` is the whole gradient at the last check: exact on the features that were in doubt,
    and elsewhere the centre of the bound. That errs about √m times less than the bound allows,
    so it serves to forecast which enter next. `passes` and `columns_read` count the work.
    """

    def __init__(self, Iterate state not None, kept):
        cdef Py_ssize_t n = state.n, size = state.n * state.k
        self.state, self.design = state, state.design
        self.kept = self.hold_bytes(kept)
        self.base = <unsigned char*> self.zeros(n // 8 + 2)
        self.flags = <unsigned char*> self.zeros(n // 8 + 2)
        self.index = self.integers(n + 8)
        self.earlier = self.zeros(size)
        self.gathered, self.zero = self.doubles(size), self.zeros(2 * size)
        cdef double least_cost = max(BOUNDED_PRODUCT_NS, BOUNDED_FEATURE_NS * n)
        least_cost += state.penalty.screen_cost  # a bound takes one more screen per check
        # A small CSR matrix serves only a few fits, and finding suspects in it takes a pass.
        cdef Matrix matrix = state.design.matrix
        cdef bint is_csr = matrix.sparse and matrix.by_rows and matrix.entries <= CONVERTED_NONZEROS
        if not (kept.all() or is_csr) and matrix.product_cost > least_cost:
            self.bound = GradientBound(state.design, True)
            # Each box is drawn anew, so it can be amended where it lies.
            self.estimate, self.radius = self.bound.centre, self.bound.radius
            self.policy = RefreshPolicy(
                self.bound, (1 + state.k) / 2.0 if state.design.layout.shared else 1
            )
        else:
            self.estimate = self.zeros(size)

    cdef void expect_passes(self, double count) noexcept nogil:
        """Announce exact passes to come, so that a coarse copy is made in time to save them."""
        if self.policy is not None:
            self.policy.exact_passes += count

    cdef int take_whole(self, const double* dual) except -1 nogil:
        self.design.correlate(dual, every_feature(self.state.n), self.estimate)
        if self.bound is not None:
            self.bound.remember(dual, self.estimate)
            self.policy.exact_passes += 1
            self.policy.clear_debts()
        self.passes += 1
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
            scatter_rows(self.radius, self.zero, self.state.live, k)
            return self.outsiders(Box(self.estimate, self.radius), self.state.lam)
        self.take_whole(dual)
        return self.outsiders(Box(self.estimate, self.zero), self.state.lam)

    cdef bint clear_suspects(self, const double* dual) except -1 nogil:
        """Compute the gradient where the bound leaves doubt; False if an exact pass is due."""
        cdef double cost, whole = self.design.product_cost
        cdef Features suspects
        cdef Price price
        self.policy.plan(0, 2 * self.state.live.count)
        cdef bint refreshes = self.policy.is_due()
        while True:
            if refreshes and not self.policy.refresh_coarsely(dual):
                return False
            self.bound.fit(dual)
            self.policy.share_out(self.zero)
            self.bound.draw_box(self.zero)
            suspects = Features(self.index, self.outsiders(self.bound.box, self.state.lam))
            price = self.design.price(suspects)
            cost = min(price.use + price.packing / 2, 1e100)
            if refreshes or not self.policy.pays_at_once(cost):
                break
            refreshes = True
        self.policy.charge(cost, refreshes)
        if cost > whole or (suspects.count and not self.design.reads_only(suspects)):
            return False
        self.settle_suspects(dual, suspects)
        return True

    cdef int settle_suspects(self, const double* dual, Features suspects) except -1 nogil:
        """Put the exact gradient in place of the box's rows for the suspects."""
        cdef Py_ssize_t k = self.state.k
        if suspects.count:
            self.design.correlate(dual, suspects, self.gathered)
        scatter_rows(self.estimate, self.gathered, suspects, k)
        scatter_rows(self.radius, self.zero, suspects, k)
        self.columns_read += suspects.count
        return 0

    cdef bint admit(self, const double* gradient, double level, double most) except -1 nogil:
        """Add to `base` the features that are not screened at this level, and make them all live.

        If they are more than `most`, a higher level picks the strongest, and True is returned.
        """
        cdef Box box = Box(gradient, self.zero)
        cdef Py_ssize_t count = self.outsiders(box, level)
        cdef bint crowded = count > most and not self.are_cheap(count)
        cdef double low = level, high = 0, middle
        if crowded:
            for _ in range(30):
                middle = sqrt(low) * sqrt(high) if high else 1.5 * low * (low / level)
                count = self.outsiders(box, middle)
                if most / 3 < count <= most or high < 1.001 * low and high:
                    break
                low, high = (middle, high) if count > most else (low, middle)
            if count == 0:
                self.outsiders(box, low)
        toggle(self.flags, self.base, self.state.n)
        self.state.revive(self.flags)
        return crowded

    cdef bint are_cheap(self, Py_ssize_t count) noexcept nogil:
        """Whether the outsiders in `index` are sparse columns that cost little beside a pass."""
        return self.design.matrix.sparse and (
            self.design.price(Features(self.index, count)).use
            < CHEAP_SHARE * self.design.product_cost
        )

    cdef bint can_skip_to(self, double level) except -1 nogil:
        """Whether all that the last gradient would let in at this level is cheap."""
        if not self.design.matrix.sparse:
            return False
        self.flag_live(False)
        return self.are_cheap(self.outsiders(Box(self.estimate, self.zero), level))

    cdef bint forecast(self, double stride, double level) except -1 nogil:
        """Keep the support, and add what would enter if the gradient kept its course."""
        extrapolate(self.gathered, self.estimate, self.earlier, stride, self.state.n * self.state.k)
        memcpy(self.earlier, self.estimate, self.state.n * self.state.k * sizeof(double))
        self.flag_live(True)
        return self.admit(self.gathered, level, FEW_ENTRANTS + self.state.live.count)

    cdef int keep_support(self) except -1 nogil:
        """Keep the features tied to it too, as a penalty is restricted only to screened sets."""
        self.flag_live(True)
        return self.admit(self.zero, self.state.lam, self.state.n)

    cdef void flag_live(self, bint nonzero_only) noexcept nogil:
        cdef Py_ssize_t i
        memcpy(self.base, self.kept, self.state.n)
        for i in range(self.state.live.count):
            self.base[self.state.live.index[i]] |= not (nonzero_only and self.state.is_zero(i))

    cdef Py_ssize_t outsiders(self, Box gradient, double level) except -1 nogil:
        """Count those beyond `base` that cannot be screened; leave them in `flags` and `index`."""
        cdef Py_ssize_t n = self.state.n
        cdef unsigned char* flags = self.flags
        if level > 0 and self.state.penalty.screens:
            memcpy(flags, self.base, n)
            self.state.penalty.screen(gradient, level, flags)
        else:
            memset(flags, 1, n)
        toggle(flags, self.base, n)
        return flagged(flags, n, self.index).count


cdef inline void toggle(
    unsigned char* flags, const unsigned char* chosen, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(n):
        flags[j] ^= chosen[j]


cdef inline void scatter_rows(
    double* out, const double* rows, Features features, Py_ssize_t k
) noexcept nogil:
    cdef Py_ssize_t i, task
    for i in range(features.count):
        for task in range(k):
            out[features.index[i] * k + task] = rows[i * k + task]
