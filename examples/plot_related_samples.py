"""
Markers among related samples
=============================

Relatives resemble each other in many markers and in many traits. So a marker can seem to act on a
trait when it only tells the families apart. This simulated study has 10 families of 30 members, and
only one of its 2,000 markers has an effect. A mixed model corrects for the families.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from bed_reader import to_bed

import slep

rng = np.random.default_rng(0)
family = np.repeat(np.arange(10), 30)
frequencies = rng.beta(2, 2, (10, 2000))  # of each allele in each family
counts = rng.binomial(2, frequencies[family]).astype(np.int8)
trait = 0.8 * counts[:, 700] + rng.normal(0, 1.5, 10)[family] + rng.standard_normal(300)

ids = [f"sample{i}" for i in range(300)]
properties = {
    "iid": ids,
    "sid": [f"snp{j}" for j in range(2000)],
    "chromosome": np.repeat(["1", "2", "3", "4"], 500),
    "bp_position": np.tile(10_000 * np.arange(1, 501), 4),
}

# %%
# Write the study as PLINK files, and fit both models. The plain lasso selects many false markers,
# and a genomic inflation far above 1 shows that it cannot be trusted here. The mixed model
# ``lmm-lasso`` finds only the true marker, snp700.

with TemporaryDirectory() as folder:
    to_bed(Path(folder, "study.bed"), counts, properties)
    tables = {
        model: slep.genetics.associate(Path(folder, "study"), ids, "trait", trait, model)
        for model in ("lasso", "lmm-lasso")
    }
for model, table in tables.items():
    print(f"{model}: genomic inflation {table.inflation[0]:.1f}")

_, axes = plt.subplots(2, figsize=(7, 5), layout="constrained")
for ax, (model, table) in zip(axes, tables.items(), strict=True):
    slep.plot.manhattan(table, ax=ax)
    ax.set_title(model, loc="right")
    ax.set_ylim(top=0.17)
plt.show()
