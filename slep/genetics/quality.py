"""Which markers and samples pass the usual checks of quality."""

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.core.arguments import fraction, positive
from slep._ext.core.equilibrium import exact_p_values
from slep.genetics.calls import Calls
from slep.genetics.markers import Texts
from slep.genetics.packing import MISSING

# Males, or all samples, have no heterozygote on these chromosomes.
_NOT_DIPLOID = [start + name for start in ("", "CHR") for name in ("X", "Y", "M", "MT")]


def mean_counts(tallies: Indices) -> Array:
    """Each marker's mean allele count among its calls; NaN if there are none."""
    with np.errstate(invalid="ignore"):
        return tallies[:, :MISSING] @ np.arange(3) / tallies[:, :MISSING].sum(axis=1)


def equilibrium(tallies: Indices) -> Array:
    return exact_p_values(np.ascontiguousarray(tallies[:, :MISSING]))


def heterozygosity(calls: Calls, chromosome: Texts) -> Array:
    """The share of each sample's calls on diploid chromosomes; NaN if there are none."""
    calls = calls.of_markers(np.flatnonzero(_is_diploid(chromosome)))
    with np.errstate(invalid="ignore"):
        return calls.per_sample(1) / (calls.shape[1] - calls.per_sample(MISSING))


def passing_markers(
    calls: Calls, chromosome: Texts, min_maf: float, max_missing: float, min_hwe: float
) -> Indices:
    least, most = fraction(min_maf, "min_maf", 0.5), fraction(max_missing, "max_missing")
    level, tallies, (m, n) = fraction(min_hwe, "min_hwe"), calls.tallies, calls.shape
    counted, alleles = tallies[:, :MISSING] @ np.arange(3), 2 * (m - tallies[:, MISSING])
    rarer = np.minimum(counted, alleles - counted) / np.maximum(alleles, 1)
    kept = np.flatnonzero((rarer >= least) & (tallies[:, MISSING] / m <= most))
    if len(kept) == 0:
        raise ValueError(
            f"none of the {n} markers passes min_maf={least:g} and max_missing={most:g}; lower "
            "the first or raise the second"
        )
    if level:
        kept = kept[(equilibrium(tallies[kept]) >= level) | ~_is_diploid(chromosome[kept])]
    if len(kept) == 0:
        raise ValueError(
            f"none of the markers passes min_hwe={level:g}; lower it, or leave it at 0 for inbred "
            "lines, which are not in equilibrium"
        )
    return kept


def passing_samples(
    calls: Calls, chromosome: Texts, max_sample_missing: float, heterozygosity_sd: float | None
) -> Indices:
    most, (m, n) = fraction(max_sample_missing, "max_sample_missing"), calls.shape
    width = None if heterozygosity_sd is None else positive(heterozygosity_sd, "heterozygosity_sd")
    kept = np.arange(m) if most == 1 else np.flatnonzero(calls.per_sample(MISSING) / n <= most)
    if len(kept) == 0:
        raise ValueError(f"none of the {m} samples passes max_sample_missing={most:g}; raise it")
    if width is not None:
        rates = np.ma.masked_invalid(heterozygosity(calls.of_samples(kept), chromosome))
        # The margin keeps samples that are all alike, whatever the rounding of their mean.
        is_far = abs(rates - rates.mean()) > width * rates.std() + 1e-12
        kept = kept[~np.ma.filled(is_far, False)]
        if len(kept) == 0:
            raise ValueError(f"none of the samples passes heterozygosity_sd={width:g}; raise it")
    return kept


def _is_diploid(chromosome: Texts) -> NDArray[np.bool_]:
    names, labels = np.unique(chromosome, return_inverse=True)
    return ~np.isin(np.char.upper(names), _NOT_DIPLOID)[labels]
