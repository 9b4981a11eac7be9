"""The vectorised loops, as built for the avx2 level."""
