"""A model of markers as weights per allele, and the files in which PLINK takes them."""

from typing import NamedTuple

import numpy as np

from slep._core.display import counted
from slep._core.drafts import FilePath, replacing
from slep._core.labels import quoted
from slep._core.types import Array, Indices, LabelArray
from slep._core.warnings import warn_caller
from slep.genetics.genotypes import MarkerFeatures
from slep.genetics.markers import Markers
from slep.genetics.matching import vague_names
from slep.genetics.packing import MISSING
from slep.solve import Fit


class ScoreWeights(NamedTuple):
    """The weights of a model's `used` markers. It predicts intercept + Σ weights·copies.

    `means` are the mean copies of the counted alleles in the training samples.
    """

    markers: Markers
    used: Indices
    weights: Array
    means: Array
    intercept: Array
    traits: tuple[str, ...]

    @classmethod
    def of(cls, model: Fit) -> "ScoreWeights":
        if not isinstance(model, Fit):
            raise ValueError(f"model is a {type(model).__name__}; it must be a Fit on genotypes")
        if hasattr(model, "null"):
            raise ValueError(
                "model is a MixedFit, which predicts from its training samples; take the fit of "
                "associate, which has the random effect as weights"
            )
        features, used = next(iter(model.features), None), model.support
        if not isinstance(features, MarkerFeatures):
            fault = "was not fitted to genotypes" if len(used) else "has no marker with an effect"
            raise ValueError(f"the model {fault}, so it cannot score PLINK files")
        if len(model.features) > 1 or model.has_offset:
            raise ValueError("the model has tasks or an offset, which PLINK files do not hold")
        coef, values = model.coef.reshape(len(model.coef), -1)[used], features.coding[used]
        steps = values[:, 1] - values[:, 0]
        return cls(
            features.markers,
            used,
            coef * steps[:, None],
            (values[:, MISSING] - values[:, 0]) / steps,
            model.intercept + values[:, 0] @ coef,
            tuple(map(str, model.output_labels)),
        )


def write_weights(model: Fit, path: FilePath) -> None:
    """Write a model's weights to a text file for `plink --score FILE header sum`.

    The columns are the marker, the counted allele, and one weight per trait.

    Args:
        model: A `Fit` on genotypes, such as the `fit` of an `Association`.
        path: The name of the file. An existing file is replaced.
    """
    score = ScoreWeights.of(model)
    markers = score.markers[score.used]
    if len(vague := markers.called(vague_names(score.markers))):
        warn_caller(
            f"PLINK finds markers by name, so it cannot score {counted(len(vague), 'marker')} "
            f"called {quoted(sorted(set(markers.name[vague].tolist())), 3)}; give each its own name"
        )
    heads = ("BETA_" + "_".join(name.split()) for name in score.traits)
    columns = [*zip(heads, score.weights.T, strict=True)]
    _write(path, [("SNP", markers.name), ("A1", markers.allele), *columns])


def write_frequencies(model: Fit, path: FilePath) -> None:
    """Write the allele frequencies of a model's training samples for `plink --read-freq FILE`.

    With them, PLINK replaces a missing call by the same mean as the model does.

    Args:
        model, path: As in `write_weights`.
    """
    score = ScoreWeights.of(model)
    markers, zeros = score.markers[score.used], np.zeros(len(score.used), int)
    columns = {
        "CHR": markers.chromosome,
        "SNP": markers.name,
        "A1": markers.allele,
        "A2": zeros if markers.other_allele is None else markers.other_allele,
        "MAF": score.means / 2,
        "NCHROBS": zeros,  # not kept, and not needed for a score
    }
    _write(path, list(columns.items()))


def _write(path: FilePath, columns: list[tuple[str, LabelArray]]) -> None:
    """PLINK takes no quotes. An unknown allele is 0."""
    rows = zip(*([head, *column.tolist()] for head, column in columns), strict=True)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(str(cell) or "0" for cell in row) + "\n" for row in rows)
