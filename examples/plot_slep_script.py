"""
A SLEP script and its port
==========================

This script recovers a simulated sparse signal with SLEP's lasso. With slep it
:doc:`runs unedited in MATLAB or Octave </matlab>`:

.. literalinclude:: /../examples/spikes.m
   :language: matlab

Here is its port to Python. The function, the options and the outputs keep their names. NumPy counts
from 0, and Python always gets all outputs. :doc:`/toolbox` lists every such difference.
"""

import matplotlib.pyplot as plt
import numpy as np

import slep

m, n = 60, 200
A = np.cos(np.outer(np.arange(1, m + 1) ** 2, np.arange(1, n + 1)))
truth = np.zeros(n)
truth[[11, 46, 89, 132, 180]] = [2, -1.5, 1, -2, 1.5]
y = A @ truth

opts = slep.Opts()
opts.rFlag = 1  # z is a fraction of lambda_max
opts.tFlag = 5  # run for maxIter iterations
opts.maxIter = 100
x, funVal, _ = slep.LeastR(A, y, 0.1, opts)
print(np.flatnonzero(x) + 1)

# %%
# How far is each iteration from the minimum? The :doc:`certified solver </certified>` finds that
# minimum. SLEP's two line searches approach it at different speeds.

best = slep.fit(A, y, slep.penalties.L1(), 0.1, relative=True, intercept=False, tol=1e-10)
adaptive = slep.LeastR(A, y, 0.1, opts, mFlag=1, lFlag=1)

ax = slep.plot.convergence(funVal, best.objective, label="backtracking")
slep.plot.convergence(adaptive, best.objective, label="adaptive", ax=ax)
plt.show()
