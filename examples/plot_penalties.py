"""
What each penalty selects
=========================

Five penalties fit the same simulated data, with 70 samples and 100 features. The features are in
ten groups of ten. Two groups have an effect: one as a whole, and the other in part.
:doc:`/choosing` says when to use each penalty.
"""

import matplotlib.pyplot as plt
import numpy as np

import slep
from slep.penalties import L1, MCP, Fused, Group, SparseGroup

truth = np.zeros(100)
truth[20:30], truth[60:64] = 1, -1.5
groups = np.arange(100) // 10

rng = np.random.default_rng(0)
A = rng.standard_normal((70, 100))
y = A @ truth + 0.5 * rng.standard_normal(70)

penalties = {
    "L1: single features": L1(),
    "MCP: single features, with less shrinkage": MCP(),
    "Group: whole groups": Group(groups),
    "SparseGroup: groups, and features within them": SparseGroup(groups, l1_ratio=0.5),
    "Fused: runs of equal neighbours": Fused(fusion=2.0),
}
coefficients = {"The truth": truth} | {
    title: slep.fit(A, y, penalty, 0.1, relative=True).coef for title, penalty in penalties.items()
}

# %%
# Each penalty has a tenth of the weight that would select nothing. A dot marks a selected feature:
# blue if it has a true effect, and orange if not. All other coefficients are exactly 0.

figure, axes = plt.subplots(3, 2, figsize=(9, 5.4), sharex=True, sharey=True, layout="constrained")
for ax, (title, coef) in zip(axes.flat, coefficients.items(), strict=True):
    selected = np.flatnonzero(coef)
    colours = np.where(truth[selected] != 0, "C0", "C1")
    ax.bar(np.arange(5, 100, 20) - 0.5, 4, width=10, bottom=-2, color="0.95")
    ax.axhline(0, color="0.6", linewidth=0.6)
    ax.vlines(selected, 0, coef[selected], colors=colours, linewidth=1)
    ax.scatter(selected, coef[selected], s=12, c=colours, zorder=3)
    ax.set(xlim=(-1, 100), ylim=(-2, 2))
    ax.set_title(title, loc="left", fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
figure.supxlabel("feature; each stripe is one group", fontsize="medium")
figure.supylabel("coefficient", fontsize="medium")
plt.show()
