"""Penalties: value, proximal step, dual norm and screening test."""
