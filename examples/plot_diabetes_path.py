"""
The lasso path of the diabetes data
===================================

This redraws the lasso path in Figure 1 of *Least Angle Regression* (Efron, Hastie, Johnstone and
Tibshirani, 2004). Ten measurements of 442 patients predict how far their diabetes has progressed
one year later. The data is real, and comes with scikit-learn.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_diabetes

import slep
from slep.penalties import L1

# As in the paper, each column has mean 0 and length 1.
A, y = load_diabetes(return_X_y=True, as_frame=True)
fits = slep.path(A, y, L1(), n_lambdas=400, min_ratio=1e-7, tol=1e-10)

# %%
# The paper draws the coefficients against t, the sum of their absolute values. It numbers the
# variables from 1.

t = np.abs(fits.coef).sum(axis=1)
labels = [f"{number} {name}" for number, name in enumerate(A.columns, start=1)]

_, ax = plt.subplots(layout="constrained")
ax.plot(t, fits.coef, label=labels)
ax.axvline(1000, color="grey", linestyle=":")
ax.set(xlabel="t, the sum of the absolute coefficients", ylabel="coefficient")
ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
plt.show()

# %%
# In the paper, the variables enter in the order 3, 9, 4, 7, and so on, with variable 1 last. Only
# those first four are in the model at t = 1000. The path ends in the least-squares fit, at
# t = 3460.

order = np.argsort((fits.coef != 0).argmax(axis=0)) + 1
at_1000 = fits[np.searchsorted(t, 1000)].support + 1
print("order of entry:", order)
print("in the model at t = 1000:", at_1000)
print(f"the path ends at t = {t[-1]:.0f}")
