"""
Several responses that share features
=====================================

Twelve simulated responses depend on the same three blocks of features, but not every response
depends on every block. The lasso treats each coefficient alone. The sparse-group lasso lets the
responses choose the blocks together.
"""

import matplotlib.pyplot as plt
import numpy as np

import slep
from slep.penalties import L1, SparseGroup

rng = np.random.default_rng(0)
blocks = np.arange(120) // 10
truth = np.zeros((120, 12))
for block in 1, 6, 9:
    truth[blocks == block] = rng.normal(size=(10, 12)) * (rng.random(12) < 0.7)
A = rng.standard_normal((150, 120))
Y = A @ truth + rng.standard_normal((150, 12))

# %%
# With a matrix as the response, ``coef`` has one row per feature and one column per response. In
# the pictures, only an exact 0 is white. The lasso picks coefficients outside the three blocks:

lasso = slep.fit(A, Y, L1(), 0.15, relative=True)
print(f"{len(lasso.support)} features are in use")
slep.plot.sparsity(lasso)
plt.show()

# %%
# The sparse-group lasso drops all other blocks whole, and still has zeros within these three:

grouped = slep.fit(A, Y, SparseGroup(blocks, l1_ratio=0.5), 0.15, relative=True)
print(f"{len(grouped.support)} features are in use")
slep.plot.sparsity(grouped)
plt.show()
