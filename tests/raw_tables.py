"""A seeded clinical table, and its orthonormal coding written out by hand."""

import numpy as np
import pandas as pd

NUMBERS, CATEGORICALS = ["age", "bmi", "smokes", "noise"], ["site", "stage", "sex", "ward"]


def clinic(rng, m=120):
    """The table, and a response that depends on age, site and stage."""
    table = pd.DataFrame(
        {
            "age": rng.normal(50, 10, m),
            "site": rng.choice(["north", "south", "east", "west"], m, p=[0.4, 0.3, 0.2, 0.1]),
            "bmi": rng.normal(25, 4, m),
            "stage": pd.Categorical(rng.choice([1, 2, 10], m), [10, 2, 1, 99]),
            "smokes": rng.random(m) < 0.3,
            "sex": rng.choice(["f", "m"], m),
            "noise": rng.standard_normal(m),
            "ward": rng.choice(list("abcde"), m),
        }
    )
    effects = 0.1 * table.age + 2 * (table.site == "east") - 1.5 * (table.stage == 2)
    return table, effects + rng.standard_normal(m)


def with_gaps(rng, table, columns=("age", "site", "stage"), share=0.1):
    return table.assign(**{c: table[c].mask(rng.random(len(table)) < share) for c in columns})


def orthonormal(table, weights=None, standardize=False):
    """A matrix in which each categorical has QᵀWQ = ΣW·I, and the places of each column in it."""
    weights = np.ones(len(table)) if weights is None else weights
    shares, blocks, places = weights / weights.sum(), [], {}
    for name, column in table.items():
        if name in CATEGORICALS:
            dummies = pd.get_dummies(column.astype(str), drop_first=True).to_numpy(float)
            dummies = dummies - shares @ dummies
            block = dummies @ np.linalg.inv(np.linalg.qr(dummies * np.sqrt(shares)[:, None], "r"))
        else:
            block = column.to_numpy(float)[:, None]
            if standardize:
                block = block / np.sqrt(shares @ (block - shares @ block) ** 2)
        places[name] = sum(b.shape[1] for b in blocks) + np.arange(block.shape[1])
        blocks.append(block)
    return np.hstack(blocks), places
