"""
A region in an image
====================

Each sample is a simulated image of 24 × 24 pixels, and the response depends on two regions of it.
There are 576 pixels but only 150 samples. The lasso does not know which pixels are neighbours, and
picks scattered ones. A penalty on the differences between neighbours finds the regions.
"""

import matplotlib.pyplot as plt
import numpy as np

import slep
from slep.penalties import L1, GraphFused, grid_graph

rows, columns = np.mgrid[:24, :24]
truth = 1.0 * (np.hypot(rows - 7, columns - 7) < 4)
truth[15:20, 12:21] = -1

rng = np.random.default_rng(0)
A = rng.standard_normal((150, truth.size))
y = A @ truth.ravel() + rng.standard_normal(150)

# %%
# `~slep.penalties.grid_graph` joins each pixel to its neighbours. It also takes a mask in three
# dimensions, such as that of a brain.

penalties = {"L1": L1(), "GraphFused": GraphFused(features=grid_graph(truth.shape))}
images = {"The truth": truth} | {
    name: slep.fit(A, y, penalty, 0.05, relative=True).coef.reshape(truth.shape)
    for name, penalty in penalties.items()
}

figure, axes = plt.subplots(1, 3, figsize=(8, 2.7), layout="constrained")
for ax, (name, image) in zip(axes, images.items(), strict=True):
    drawn = ax.imshow(image, cmap="bwr", vmin=-1.5, vmax=1.5)
    ax.set(title=name, xticks=[], yticks=[])
figure.colorbar(drawn, label="coefficient")
plt.show()
