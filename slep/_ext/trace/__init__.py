"""Functions of singular values, and the accelerated method for the trace norm."""
