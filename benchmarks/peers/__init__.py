"""The workloads of the certified solver, and other packages that solve them."""
