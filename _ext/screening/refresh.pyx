"""When to refresh the bound on the gradient, and by which kind of pass.

A wide box makes a solver read idle columns. Their cost is a debt, which is shared among the causes
of the width. Each cause is removed once its debt is as large as the cost of removing it:

- a stale bound, by a pass over the coarse copy of A, or over A if there is no copy;
- a coarse bound, by a pass over A;
- the lack of a coarse copy, by making one. Here the debt is the cost of the passes over A.
"""

cimport cython

from slep._ext.designs.coarse cimport coarse_product_cost, coarse_size, copying_cost
from slep._ext.screening.gradient_bound cimport GradientBound
from slep._ext.tuning cimport COARSE_TIME_SHARE


@cython.final
cdef class RefreshPolicy:
    """Call `plan` before a screening, and `share_out` after each fit of the bound.

    Costs are in nanoseconds, and that of a coarse pass is multiplied by `coarse_factor`. The caller
    makes the exact passes, and counts in `exact_passes` those that a copy would have saved.
    """

    def __init__(self, GradientBound bound not None, double coarse_factor=1):
        self.bound, self.design, self.coarse_factor = bound, bound.design, coarse_factor

    cdef void plan(self, double passes_to_come, Py_ssize_t columns) noexcept nogil:
        """Set the `cost` of a refresh. A new copy must leave room for so many packed columns."""
        cdef double exact = self.design.product_cost, coarse = coarse_product_cost(self.design)
        self.has_copy = self.bound.coarse is not None or (
            self.bound.kept > 0 and not self.design.matrix.sparse
            and coarse < COARSE_TIME_SHARE * exact
            and (self.exact_passes + passes_to_come) * exact >= copying_cost(self.design)
            and self.design.columns.can_lend(coarse_size(self.design), columns)
        )
        self.cost = coarse * self.coarse_factor if self.has_copy else exact

    cdef void share_out(self, const double* reach) noexcept nogil:
        """Set each cause's share of the width of a box with this reach."""
        cdef Py_ssize_t task
        cdef Causes parts = Causes(0, 0, 0)
        for task in range(self.design.k):
            parts.stale += self.bound.distances[task]
            parts.coarse += self.bound.coarse_distance(task)
            parts.reach += reach[task]
        cdef double width = parts.stale + parts.coarse + parts.reach
        self.shares = Causes(parts.stale / width, parts.coarse / width, parts.reach / width)

    cdef void charge(self, double idle, bint is_fresh) noexcept nogil:
        """Add the cost of idle columns to the debts. No refresh would spare a fresh bound any."""
        if not is_fresh:
            self.stale_debt += idle * self.shares.stale
        self.coarse_debt += idle * self.shares.coarse

    cdef bint is_due(self) noexcept nogil:
        return (
            self.bound.kept == 0 or self.stale_debt > self.cost
            or self.coarse_debt > self.design.product_cost
        )

    cdef bint pays_at_once(self, double idle) noexcept nogil:
        """Whether a single use of these idle columns would cost as much as a refresh."""
        return not idle * self.shares.stale < self.cost

    cdef bint refresh_coarsely(self, const double* r) except -1 nogil:
        """Refresh the bound at r; False if the caller must make an exact pass instead."""
        if not self.has_copy or self.coarse_debt > self.design.product_cost:
            return False
        self.bound.remember_coarsely(r)
        self.stale_debt = 0
        return True

    cdef void clear_debts(self) noexcept nogil:
        """After an exact pass, or at the start of a run."""
        self.stale_debt = self.coarse_debt = 0
