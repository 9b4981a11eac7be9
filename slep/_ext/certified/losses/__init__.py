"""The kernels of the losses in slep.losses."""
