from slep._ext.core.features cimport Features
from slep._ext.designs.design cimport Design


cdef int add_up_columns(
    Design design, Features features, const double* weights, double* out
) except -1 nogil
