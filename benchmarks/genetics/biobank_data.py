"""Write simulated studies as PLINK files that may be larger than the memory."""

import numpy as np

from slep import genetics

LOW_BITS = np.uint8(0b01010101)


def _bits(flags):
    """Each flag in the low bit of a sample's place in a row of a .bed file."""
    return np.packbits(np.repeat(flags, 2, axis=-1), axis=-1, bitorder="little") & LOW_BITS


def linked_rows(rng, m, n, founders=6, block=20, repeats=0.45, missing=0.005):
    """The rows of a .bed file under the model of recipes.linked_counts, made on whole bytes."""
    width, copied = (m + 3) // 4, rng.integers(founders, size=(2, m), dtype=np.int8)
    # Each marker takes its mutations and gaps from a random place in these.
    mutations, gaps = (_bits(rng.random(4 * width + 2**22) < share) for share in (0.02, missing))
    for j in range(n):
        if j == 0 or rng.random() < 1 / block:
            switching = rng.random((2, m), np.float32) < rng.random() ** 0.3
            copied += switching * (rng.integers(founders, size=(2, m), dtype=np.int8) - copied)
            carriers = _bits(copied == np.arange(founders, dtype=np.int8)[:, None, None])
        if not (j and rng.random() < repeats):
            alleles = rng.permutation(founders) < rng.integers(1, founders // 2 + 1)
        a, b, c = (slice(start, start + width) for start in rng.integers(2**20, size=3))
        one, other = np.bitwise_or.reduce(carriers[alleles]) ^ [mutations[a], mutations[b]]
        low, high = (one | other) ^ LOW_BITS | gaps[c], ((one & other) | gaps[c]) ^ LOW_BITS
        yield low + 2 * high


def write_study(prefix, rng, m, n, loci=300, covariates=10):
    """Also prefix.npz, with covariates W and a trait y that the loci explain by half."""
    with open(f"{prefix}.bed", "wb") as file:
        file.write(b"\x6c\x1b\x01")
        file.writelines(linked_rows(rng, m, n))
    with open(f"{prefix}.fam", "w") as file:
        file.writelines(f"f{i} s{i} 0 0 0 -9\n" for i in range(m))
    with open(f"{prefix}.bim", "w") as file:
        file.writelines(f"{1 + 22 * j // n} rs{j} 0 {1000 * (j + 1)} A G\n" for j in range(n))
    effects, chosen = np.zeros(n), rng.choice(n, min(loci, n), replace=False)
    effects[chosen] = rng.standard_normal(len(chosen))
    signal, W = genetics.read_plink(prefix) @ effects, rng.standard_normal((m, covariates))
    y = signal / signal.std() + rng.standard_normal(m) + 0.1 * W.sum(axis=1)
    np.savez(f"{prefix}.npz", y=y, W=W)
