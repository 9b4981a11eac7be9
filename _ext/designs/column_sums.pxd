from slep._ext.designs.design cimport Design
from slep._ext.features cimport Features


cdef int add_up_columns(
    Design design, Features features, const double* weights, double* out
) except -1 nogil
