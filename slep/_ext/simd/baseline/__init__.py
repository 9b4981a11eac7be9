"""The vectorised loops, as built for the baseline level."""
