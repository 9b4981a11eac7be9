cdef struct Risks:
    # Cox's loss and its Hessian, with one entry per place: the samples from the latest on.
    Py_ssize_t size
    const Py_ssize_t* order
    # A running sum is multiplied by this before it adds a place: 0 at the start of a stratum and
    # beyond the end, below 1 where the level of the risks rises, and else 1.
    double* carries
    double* risks
    double* expected  # the number of deaths that the sample is expected to have had
    double* bends  # hazard / Σ risks at the last place of each event time, and 0 elsewhere


cdef struct Fitness:
    double loss, pearson


cdef inline bint is_lost(double dying, double at_risk) noexcept nogil:
    """Whether the risk of the deaths may have underflowed, and adds nothing to that of the rest."""
    return not dying > 1e-100 * at_risk


cdef inline double before(Risks state, const double* sums, Py_ssize_t place) noexcept nogil:
    """The running sum that this place is added to. sums[-1] is 0."""
    return sums[place - 1] * state.carries[place]


cdef void sum_risks(Risks state, double* sums) noexcept nogil
cdef Fitness lone_deaths(
    Risks state, const double* sums, const double* masses, double* hazards
) noexcept nogil
cdef void sum_hazards(
    Risks state, const double* sums, double* hazards, double* slope, double* curvature
) noexcept nogil
cdef void sum_moves(Risks state, const double* change, double* moves, double* sums) noexcept nogil
cdef void add_products(
    Risks state, const double* moves, const double* terms, double* out
) noexcept nogil
