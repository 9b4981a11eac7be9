# The part of a product with Â = (A - centre)·scale that follows the product with A.

from slep._ext.core.features cimport Features, feature


cdef inline void normalise_gradient(
    double* rows, Features features, Py_ssize_t k, const double* centre, const double* scale,
    const double* totals,
) noexcept nogil:
    """From these rows of Aᵀr to those of Âᵀr, given each task's sum of r. NULL omits a step."""
    cdef Py_ssize_t i, task, entry
    for i in range(features.count):
        for task in range(k):
            entry = feature(features, i) * k + task
            if centre != NULL:
                rows[i * k + task] -= centre[entry] * totals[task]
            if scale != NULL:
                rows[i * k + task] *= scale[entry]
