"""
Cross-validation and stability selection
========================================

Cross-validation finds the model that predicts best. Stability selection finds the features that
can be trusted. This example asks both questions of real data: scikit-learn's diabetes data (Efron,
Hastie, Johnstone and Tibshirani, 2004), with 40 columns of pure noise added.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_diabetes

import slep
from slep.penalties import L1

A, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
A[[f"noise {j}" for j in range(40)]] = np.random.default_rng(0).normal(size=(len(y), 40))
A = (A - A.mean()) / A.std()

# %%
# Which model predicts best?
# --------------------------
# The model with the least held-out error keeps some of the noise. ``one_se`` is the sparsest model
# whose error is within one standard error of the least.

cv = slep.cross_validate(A, y, L1(), random_state=0)
print("best:  ", cv.best.selected_columns)
print("one_se:", cv.one_se.selected_columns)
slep.plot.cross_validation(cv)
plt.show()

# %%
# The features enter one by one as λ falls.

slep.plot.path(cv)
plt.show()

# %%
# Which features can be trusted?
# ------------------------------
# Stability selection fits 100 random halves of the patients, and keeps the features that most of
# them select.

stable = slep.stability_selection(A, y, L1(), random_state=0)
print(stable.selected_names)
slep.plot.stability(stable)
plt.show()
