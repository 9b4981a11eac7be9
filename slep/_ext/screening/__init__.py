"""Bounds on the gradient, with which both solvers prove that features stay at 0."""
