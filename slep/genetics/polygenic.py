"""Polygenic scores of the samples in PLINK files."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from slep._core.display import Displayed, Summary, counted
from slep._core.extras import require
from slep._core.labels import quoted
from slep._core.types import Array, LabelArray
from slep._core.warnings import warn_caller
from slep._ext.core import arguments
from slep.genetics.columns import reciprocal
from slep.genetics.genotypes import Genotypes, MarkerFeatures
from slep.genetics.markers import Texts
from slep.genetics.matching import ABSENT, OTHER_ALLELES, REPEATED, STRAND, Matches, matches
from slep.genetics.packing import column_blocks
from slep.genetics.plink import Fileset
from slep.genetics.plink_paths import Prefixes
from slep.genetics.score_weights import ScoreWeights
from slep.selection.workers import Watcher
from slep.solve import Fit
from slep.solve.progress import Progress, steps, with_own_steps

if TYPE_CHECKING:
    from pandas import DataFrame

_LEFT_OUT = {
    ABSENT: "absent",
    OTHER_ALLELES: "with other alleles",
    REPEATED: "repeated",
    STRAND: "of A/T or C/G on an unknown strand",
}


@dataclass(frozen=True, eq=False, repr=False)
class PolygenicScores(Displayed):
    """The result of `polygenic_scores`, with one row per sample. Printing shows the first ten.

    Attributes:
        families: The family ID of each sample.
        samples: The individual ID of each sample.
        traits: The names of the columns of scores and predictors.
        scores: The sum over the matched markers of the weight times the number of allele copies, as
            `plink --score` computes it. There is one column per trait.
        predictors: The predicted traits, in their own units or in log odds. These are the scores
            plus the intercept, with each unmatched marker counted at its training mean.
        markers: The names of the markers that the model uses.
        status: How each of those was matched: "same", "swapped" (the file counts the other allele),
            "flipped" (the file has the other strand) or "flipped and swapped". Or why it was left
            out: "absent", "other alleles", "repeated" or "unknown strand".
        matched_share: For each trait, the fraction of the score's variance that comes from the
            matched markers, assuming that markers are independent.
        missing_calls: The number of missing calls at matched markers. Each got the training mean.
    """

    families: Texts
    samples: Texts
    traits: tuple[str, ...]
    scores: Array
    predictors: Array
    markers: Texts
    status: Texts
    matched_share: Array
    missing_calls: int

    @property
    def matching(self) -> str:
        """One line of text that counts the markers by their `status`."""
        return _matching(self.status)

    def columns(self) -> dict[str, LabelArray]:
        """Return the IDs and the scores as a dict from column names to arrays."""
        heads = ["score"] if len(self.traits) == 1 else [f"score {name}" for name in self.traits]
        ids = {"FID": self.families, "IID": self.samples}
        return ids | dict(zip(heads, self.scores.T, strict=True))

    def to_frame(self) -> DataFrame:
        """Return the IDs and the scores as a pandas DataFrame."""
        return require("pandas", "genetics").DataFrame(self.columns())

    def _summary(self) -> Summary:
        columns = [[head, *values[:10]] for head, values in list(self.columns().items())[:8]]
        below = [counted(len(self.samples), "sample"), f"markers: {self.matching}"]
        return Summary(table=list(zip(*columns, strict=True)), below=below)


@with_own_steps
def polygenic_scores(
    model: Fit,
    plink: Prefixes,
    *,
    match: str = "name",
    min_matched: float = 0.5,
    progress: Progress | Watcher = None,
) -> PolygenicScores:
    """Compute the polygenic score of every sample in PLINK files.

    The model's markers are found in the files, and their alleles are compared. If a file counts the
    other allele, or uses the other strand, that is corrected. A missing call gets the training
    mean. A marker that cannot be matched is left out, with a warning.

    Args:
        model: A `Fit` on genotypes, such as the `fit` of an `Association`, or such a model from
            `slep.load`.
        plink: The genotype files, as `read_plink` takes them.
        match: Find markers by "name" (the default), or by chromosome and "position". A marker whose
            name is "." or is not unique is always found by position.
        min_matched: Raise a ValueError if the matched markers give less than this fraction of the
            variance of a score (default 0.5).
        progress: False hides the progress bar that a long run shows in a terminal.

    Returns:
        `PolygenicScores`, with the scores and a record of the matching.
    """
    arguments.choice(match, "match", ("name", "position"))
    least = arguments.fraction(min_matched, "min_matched")
    score = ScoreWeights.of(model)
    if not len(score.used):
        raise ValueError("the model has no marker with an effect, so it cannot score PLINK files")
    files = Fileset(plink)
    found = matches(score.markers, score.used, files.markers, match == "position")
    is_kept, status, names = found.columns >= 0, _status(found), score.markers.name[score.used]
    variances = score.weights**2 * (score.means * (2 - score.means))[:, None]
    share = 1 - variances[~is_kept].sum(axis=0) * reciprocal(variances.sum(axis=0))
    if share.min() < least or not is_kept.any():
        raise TooFewMatches.of(score, files, status, share, least, match == "name")
    if not is_kept.all():
        warn_caller(
            f"the scores lack {counted(int(np.sum(~is_kept)), 'marker')}, such as "
            f"{quoted(names[~is_kept][:3].tolist())}, with {_percent(1 - share.min())} of the "
            "variance"
        )

    G = files.read(np.arange(len(files.individual)))
    kept = np.flatnonzero(is_kept)[np.argsort(found.columns[is_kept], kind="stable")]
    scores, missing, doubtful = np.zeros((len(G), len(score.traits))), 0, []
    blocks = [kept[places] for places in column_blocks(max(len(G) // 32, 16), len(kept))]
    for own in steps(blocks, "scores"):
        part, swapped, means = G[:, found.columns[own]], found.swapped[own], score.means[own]
        scores += _recounted(part, swapped, means) @ score.weights[own]
        missing += round(part.missing_rate.sum() * len(G))
        doubtful += names[own][found.ambiguous[own] & _contradicts(part, swapped, means)].tolist()
    if doubtful:
        warn_caller(
            f"the rarer allele is now the commoner one in {counted(len(doubtful), 'marker')} of "
            f"A/T or C/G, such as {quoted(doubtful[:3])}; check that both files are on one strand"
        )
    predictors = scores + score.intercept + score.means[~is_kept] @ score.weights[~is_kept]
    return PolygenicScores(
        files.family, G.samples, score.traits, scores, predictors, names, status, share, missing
    )


def _recounted(G: Genotypes, swapped: LabelArray, means: Array) -> Genotypes:
    """As copies of the model's alleles, with its means for missing calls."""
    copies = np.where(swapped[:, None], [2.0, 1, 0], [0.0, 1, 2])
    features = MarkerFeatures(G.markers.name, G.markers, np.column_stack([copies, means]))
    return features.take(G, G.features(), np.arange(len(means)), "plink")


def _contradicts(G: Genotypes, swapped: LabelArray, means: Array) -> LabelArray:
    """Whether an allele's frequency has crossed ½, by more than drift and sampling explain."""
    old, new = means / 2 - 0.5, np.where(swapped, -1, 1) * (G.frequency - 0.5)
    return (old * new < 0) & (np.abs(old - new) > 0.2 + 1.5 / np.sqrt(len(G)))


def _status(found: Matches) -> Texts:
    kinds = np.array(["same", "swapped", "flipped", "flipped and swapped"])
    return np.where(found.columns < 0, found.reasons, kinds[found.swapped + 2 * found.flipped])


def _matching(status: Texts) -> str:
    counts = Counter(status.tolist())
    swapped, flipped = (
        counts[kind] + counts["flipped and swapped"] for kind in ("swapped", "flipped")
    )
    missing = sum(counts[reason] for reason in _LEFT_OUT)
    reasons = ", ".join(f"{counts[key]:,} {text}" for key, text in _LEFT_OUT.items() if counts[key])
    return (
        f"{len(status) - missing:,} of {len(status):,} matched, {swapped:,} swapped, {flipped:,} "
        f"on the other strand; {missing:,} missing{f' ({reasons})' if reasons else ''}"
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


class TooFewMatches(ValueError):
    """`remedy` has $ before each setting that it names."""

    fault: str
    remedy: str

    @classmethod
    def of(
        cls,
        score: ScoreWeights,
        files: Fileset,
        status: Texts,
        share: Array,
        least: float,
        by_name: bool,
    ) -> TooFewMatches:
        whose = f"the score of {score.traits[share.argmin()]}" if len(share) > 1 else "the score"
        fault = (
            f"too few of the model's markers are in {files.bim}: {_matching(status)}. They carry "
            f"{_percent(share.min())} of the variance of {whose}"
        )
        matched = np.sum(~np.isin(status, list(_LEFT_OUT)))
        remedy = f"lower $min_matched from {least:g} to go on" if matched else "check the files"
        placed = np.sum(matches(score.markers, score.used, files.markers, True).columns >= 0)
        if by_name and placed > matched:
            remedy = (
                f"set $match to position, which finds {placed:,}, if the genome build is the same"
            )
        error = cls(f"{fault}; {remedy.replace('$', '')}")
        error.fault, error.remedy = fault, remedy
        return error
