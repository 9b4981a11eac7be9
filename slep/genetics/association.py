"""From PLINK files and a table of traits to ranked markers."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from slep._core.features import features_of
from slep._core.labels import check_order, is_numbering, is_pandas
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core import arguments
from slep.genetics.columns import check_rows, check_size, lengths, read_traits
from slep.genetics.genotypes import Genotypes
from slep.genetics.graphs import GraphGuided
from slep.genetics.linkage import ld_tree
from slep.genetics.markers import Texts
from slep.genetics.missing_codes import Zero, decoded_traits, without_code
from slep.genetics.mixed import MixedPath, mixed_path
from slep.genetics.null_model import NullFit
from slep.genetics.plink import Fileset
from slep.genetics.response_trees import TreeGuided
from slep.genetics.tables import MarkerTable, TraitNames, marker_table, trait_names
from slep.penalties import L1, Group
from slep.penalties.base import PenaltyMaker
from slep.solve import Path, path


class _Method(NamedTuple):
    """A model: what builds its penalty from genotypes and traits, and whether it has a kinship."""

    build: PenaltyMaker
    is_mixed: bool = False
    # Tied effects of markers already have one scale: copies of an allele.
    ties_markers: bool = False


_MODELS = {
    "lasso": _Method(lambda G, Y: L1()),
    "multitask": _Method(lambda G, Y: Group()),
    "stm": _Method(lambda G, Y: ld_tree(G)),
    "graph": _Method(GraphGuided()),
    "two-graph": _Method(GraphGuided(feature_fusion=0.3, window=50), ties_markers=True),
    "tree": _Method(TreeGuided()),
    "lmm-lasso": _Method(lambda G, Y: L1(), is_mixed=True),
    "tgslmm": _Method(TreeGuided(), is_mixed=True),
}
MODELS = tuple(_MODELS)
# Limits that no study needs to pass. Below this ratio a path interpolates, and may run for hours.
MOST_MARKERS = 10**7
LEAST_RATIO = 1e-6


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Association(MarkerTable):
    """A MarkerTable of the markers that passed the filters, with a record of the run.

    An effect is the change of a trait, in its own units, for each copy of the counted allele. The
    score is the length of a marker's effects in standard deviations of the traits and the marker.

    Attributes:
        samples: The individual IDs that were used.
        unmatched: How many of the given IDs are not in the PLINK files.
        filtered: How many markers the filters removed.
        ratio: The lam that was used, over lambda_max.
        converged: Whether the duality gap met tol.
        null: The NullFit of a mixed model on the standardised traits, or None.
    """

    samples: Texts
    unmatched: int
    filtered: int
    ratio: float
    converged: bool
    null: NullFit | None

    def _notes(self) -> list[str]:
        return [f"heritability: {self.null.describe(self.traits)}"] if self.null else []


def associate(
    plink: str | os.PathLike[str],
    ids: ArrayLike,
    traits: TraitNames,
    values: ArrayLike,
    model: str = "lmm-lasso",
    *,
    ratio: float | None = None,
    n_markers: int = 100,
    min_maf: float = 0.01,
    max_missing: float = 0.1,
    covariates: ArrayLike | None = None,
    missing: float | None = None,
    zero: Zero = None,
    standardize: bool | None = None,
    shared_delta: bool = False,
    reml: bool = True,
    tol: float = 1e-6,
    progress: bool | Callable[[int], None] | None = None,
) -> Association:
    """Rank the markers of PLINK files by their effects on some traits, in one sparse model.

    Samples are matched by ID. One is left out if it has no genotypes, no trait, or a missing
    covariate. Markers are filtered and imputed among the rest. The traits are standardised.

    Args:
        plink: The path of the .bed, .bim and .fam files, without the ending.
        ids: One individual ID for each row of values, or one pair of family and individual ID.
        traits: One name for each column of values. If a DataFrame has these names, they go by name.
        values: Samples x traits, with NaN for missing ones. A trait uses the samples that have it.
        model: One of MODELS: lasso, multitask, stm, graph, two-graph, tree, lmm-lasso or tgslmm.
            Only the last two correct for relatedness and population structure.
        ratio: lam over lambda_max. By default lam falls until n_markers have an effect, or to 0.01.
            The limits are a ratio of 1e-6 and ten million markers.
        min_maf, max_missing: As in Genotypes.filter.
        covariates: Samples x covariates, in the rows of values. They are never penalised.
        missing: A number that marks a missing trait or covariate, or NaN if every number is a
            value. It is needed if they hold -9, which is PLINK's code.
        zero: What 0 means in a trait of 0, 1 and 2: PLINK's "missing" status, or a "count". It is
            needed for such a trait, unless missing is NaN.
        standardize: Whether the penalty and the kinship see markers of variance 1. By default they
            do, except in two-graph, which ties the effects per allele.
        shared_delta, reml: For the mixed models, as in null_fit.
        tol, progress: As in slep.path.
    """
    if not isinstance(model, str) or model not in MODELS:
        raise ValueError(f"model is {model!r:.60}; it must be one of {', '.join(MODELS)}")
    if standardize is None:
        standardize = not _MODELS[model].ties_markers
    shared_delta = arguments.switch(shared_delta, "shared_delta")
    reml = arguments.switch(reml, "reml")
    options = _grid(ratio, n_markers) | {
        "standardize": arguments.switch(standardize, "standardize"),
        "tol": arguments.positive(tol, "tol"),
        "progress": progress,
    }
    if _MODELS[model].is_mixed:
        options |= {"shared_delta": shared_delta, "reml": reml}
    elif shared_delta or not reml:
        raise ValueError(f"model is {model!r}; only lmm-lasso and tgslmm estimate a δ")
    _check_pairing(ids, values, covariates)
    files, Y = Fileset(plink), check_size(read_traits(values, "values"), "values")
    names, rows = trait_names(traits, Y.shape[1]), files.find(ids)
    columns = features_of(values)
    if columns and sorted(heads := list(map(str, columns.names))) == sorted(names):
        Y = Y[:, [heads.index(name) for name in names]]
    Y, W = decoded_traits(Y, names, missing, zero), None
    if covariates is not None:
        W = without_code(read_traits(covariates, "covariates"), missing, "covariates")
    used = _usable(files, ids, rows, Y, W)
    Y, spreads = _standardised(Y[used], names)
    G = files.read(rows[used]).filter(min_maf, max_missing)
    fits = _solve(G, Y, None if W is None else W[used], model, **options)
    coef = fits[-1].coef
    score, support = np.zeros(len(coef)), fits[-1].support
    score[support] = lengths(coef[support].T) * G.toarray(support).std(axis=0)
    return Association(
        **vars(marker_table(G, score, coef * spreads, names, "standardised effect")),
        samples=G.samples,
        unmatched=int(np.count_nonzero(rows < 0)),
        filtered=len(files.markers) - G.shape[1],
        ratio=float(fits.lambdas[-1] / (fits.lambda_max or 1)),
        converged=fits[-1].converged,
        null=fits.null if _MODELS[model].is_mixed and isinstance(fits, MixedPath) else None,
    )


def _grid(ratio: float | None, n_markers: int) -> dict[str, Any]:
    if ratio is None:
        if not 1 <= (wanted := arguments.scalar(n_markers, "n_markers")) <= MOST_MARKERS:
            raise ValueError(f"n_markers is {wanted:g}; it must be from 1 to {MOST_MARKERS:,}")
        return {"n_lambdas": 200, "max_features": arguments.count(n_markers, "n_markers", 1) - 1}
    if not LEAST_RATIO <= (least := arguments.scalar(ratio, "ratio")) <= 1:
        raise ValueError(f"ratio is {least:g}; it must be from {LEAST_RATIO:g} to 1")
    return {"n_lambdas": 2 + int(-10 * np.log(least)), "min_ratio": least}


def _check_pairing(ids: MatrixLike, values: MatrixLike, covariates: MatrixLike) -> None:
    check_rows(ids=ids, values=values, covariates=covariates)
    for name, table in ("values", values), ("covariates", covariates):
        # An index that only counts the rows may look like numeric IDs by chance.
        if np.ndim(ids) != 1 or not is_pandas(table) or is_numbering(table.index):
            continue
        if not (is_pandas(ids) and ids.index.equals(table.index)):
            check_order({"ids": list(ids), name: table.index})


def _usable(files: Fileset, ids: ArrayLike, rows: Indices, Y: Array, W: Array | None) -> Indices:
    """The rows of the table to use, in the order of the .fam file."""
    if len(rows) != len(Y) or (W is not None and len(W) != len(Y)):
        raise ValueError(f"values has {len(Y)} rows; ids and covariates need as many, one a sample")
    if rows.max() < 0:
        raise ValueError(
            f"none of the IDs, such as {np.asarray(ids, dtype=str)[0].tolist()!r}, is in "
            f"{files.fam}, whose first individual is {str(files.individual[0])!r}"
        )
    usable = (rows >= 0) & ~np.isnan(Y).all(axis=1)
    used = np.flatnonzero(usable if W is None else usable & ~np.isnan(W).any(axis=1))
    if len(used) == 0:
        raise ValueError("no sample with genotypes has a trait and all covariates")
    return used[np.argsort(rows[used])]


def _standardised(Y: Array, names: tuple[str, ...]) -> tuple[Array, Array]:
    for name, column in zip(names, Y.T, strict=True):
        if len(np.unique(seen := column[~np.isnan(column)])) < 2:
            raise ValueError(
                f"the trait {name!r} does not vary among the {len(seen)} matched samples that "
                "have it; leave it out"
            )
    spreads = np.nanstd(Y, axis=0)
    return (Y - np.nanmean(Y, axis=0)) / spreads, spreads


def _solve(G: Genotypes, Y: Array, W: Array | None, model: str, **options: Any) -> Path:
    build, mixed, _ = _MODELS[model]
    if mixed or W is not None:
        kinship: Literal[False] | None = None if mixed else False
        return mixed_path(G, Y, build, kinship=kinship, covariates=W, **options)
    weights = 1.0 - np.isnan(Y)
    return path(G, np.nan_to_num(Y), build(G, Y), sample_weight=weights, **options)
