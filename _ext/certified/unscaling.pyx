"""Take fits back to the user's units. In NumPy this was a tenth of a small fit's time."""

cimport numpy as cnp

from slep._ext.core.arrays cimport doubles_of, indices_of

cnp.import_array()


def unscale(offsets, rows, cnp.ndarray values, cnp.ndarray intercepts, double unit, scale, centre):
    """In place: values *= unit·scale, and then intercepts -= centre·values for each fit.

    Fit i has rows[offsets[i]:offsets[i + 1]], with those rows of the k columns of `values`.
    `scale` and `centre` are None, or have a row of n entries for all tasks or for each.
    """
    cdef const Py_ssize_t* ends = indices_of(offsets)
    cdef const Py_ssize_t* features = indices_of(rows)
    cdef const double* scales = doubles_of(scale)
    cdef const double* centres = doubles_of(centre)
    cdef double* x = doubles_of(values)
    cdef double* c = doubles_of(intercepts)
    cdef Py_ssize_t fit, i, task, k = values.shape[1]
    cdef Py_ssize_t scale_step = task_step(scale), centre_step = task_step(centre)
    for fit in range(len(intercepts)):
        for i in range(ends[fit], ends[fit + 1]):
            for task in range(k):
                x[i * k + task] *= unit
                if scales:
                    x[i * k + task] *= scales[task * scale_step + features[i]]
                if centres:
                    c[fit * k + task] -= x[i * k + task] * centres[task * centre_step + features[i]]


cdef Py_ssize_t task_step(cnp.ndarray table):
    return 0 if table is None or table.shape[0] == 1 else table.shape[1]
