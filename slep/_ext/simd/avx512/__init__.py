"""The vectorised loops, as built for the avx512 level."""
