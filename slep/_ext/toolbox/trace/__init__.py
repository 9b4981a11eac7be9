"""The accelerated method for the trace norm."""
