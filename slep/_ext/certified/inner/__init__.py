"""The inner solvers, which minimise a quadratic model on the working set."""
