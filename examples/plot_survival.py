"""
Survival times and gene sets
============================

In this simulated study, one set of ten genes among 500 changes the risk of relapse. So does age.
The Cox loss handles the patients who had no relapse before the study ended.
`~slep.penalties.LatentGroup` selects whole gene sets, although they overlap. Age stays in the model
without a penalty.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import slep
from slep.penalties import LatentGroup
from slep.selection import evaluate

rng = np.random.default_rng(0)
genes = [f"gene {j}" for j in range(500)]
gene_sets = {f"set {i}": genes[7 * i : 7 * i + 10] for i in range(71)}
patients = pd.DataFrame(rng.standard_normal((400, 500)), columns=genes)
patients["age"] = rng.normal(60, 10, 400)

risk = 0.3 * patients[gene_sets["set 12"]].sum(axis=1) + 0.03 * (patients["age"] - 60)
months = rng.exponential(40 * np.exp(-risk))
outcome = pd.DataFrame({"time": np.minimum(months, 60), "event": months <= 60})

# %%
# Choose the model on 300 patients, and score it on the other 100. The concordance is the fraction
# of pairs of patients that the model puts in the right order. Guessing gives 0.5.

cv = slep.cross_validate(
    patients[:300],
    outcome[:300],
    LatentGroup(gene_sets),
    loss="cox",
    unpenalized=["age"],
    min_ratio=0.1,
    n_lambdas=30,
    random_state=0,
)
concordance = evaluate(cv.one_se, patients[300:], outcome[300:])["concordance"]
print(cv.one_se.selected_groups, f"concordance {concordance:.2f}")

slep.plot.survival(cv.one_se, patients[300:])
plt.show()
