"""Matrices, and the designs that predict with them."""
