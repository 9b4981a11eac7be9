"""From PLINK files and a table of traits to ranked markers."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from slep._core.coding import coded, has_words
from slep._core.labels import check_order, is_numbering, is_pandas, quoted
from slep._core.limits import resample_count
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core import arguments
from slep.genetics.columns import check_rows, lengths, means_and_scales, read_traits, reciprocal
from slep.genetics.findings import Association
from slep.genetics.graphs import GraphGuided
from slep.genetics.linkage import ld_tree
from slep.genetics.missing_codes import Zero, decoded_traits, without_code
from slep.genetics.mixed_model import check_mixed_memory
from slep.genetics.plink import Fileset
from slep.genetics.plink_paths import Prefixes
from slep.genetics.response_trees import TreeGuided
from slep.genetics.scan import Scanner, threshold_rank
from slep.genetics.statuses import Status, read_values, status_of
from slep.genetics.study_fits import Stop, Study, score_model
from slep.genetics.tables import TraitNames, marker_table
from slep.losses import Loss, as_loss
from slep.penalties import L1, Group
from slep.penalties.base import PenaltyMaker
from slep.selection.draws import generator
from slep.selection.protocols import Seed
from slep.selection.workers import Watcher
from slep.solve.progress import checked_progress, with_own_steps
from slep.solve.storage import check_memory


class _Method(NamedTuple):
    """A model: what builds its penalty from genotypes and traits, and whether it has a kinship."""

    build: PenaltyMaker
    is_mixed: bool = False
    # Fused markers are not standardised, so that their effects are all per copy of an allele.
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
RANKINGS = ("effect", "stability")
LOSSES = ("squares", "logistic")


@with_own_steps
def associate(
    plink: Prefixes,
    ids: ArrayLike,
    traits: TraitNames,
    values: ArrayLike,
    model: str = "lmm-lasso",
    *,
    ratio: float | None = None,
    n_markers: int | None = None,
    permutations: int = 100,
    error_rate: float = 0.05,
    rank: str = "effect",
    n_runs: int = 100,
    random_state: Seed = 0,
    min_maf: float = 0.01,
    max_missing: float = 0.1,
    min_hwe: float = 0,
    max_sample_missing: float = 1,
    heterozygosity_sd: float | None = None,
    covariates: ArrayLike | None = None,
    missing: float | None = None,
    zero: Zero = None,
    case: str | Sequence[str] | None = None,
    loss: str | None = None,
    standardize: bool | None = None,
    shared_delta: bool = False,
    reml: bool = True,
    sparse_score: bool = False,
    tol: float = 1e-6,
    n_jobs: int | None = -1,
    progress: bool | Callable[[int], None] | Watcher | None = None,
) -> Association:
    """Find the markers in PLINK files that act on one or more traits, with one sparse model.

    The weight of the penalty is lowered until it reaches a threshold that is found by permuting the
    traits. Traits with no signal then give any marker only with the probability error_rate.

    Samples are matched by ID. A sample is left out if it has no genotypes, no trait, or a missing
    covariate. The markers are then filtered and imputed, and the traits are standardised.

    Args:
        plink: The genotype files, as `read_plink` takes them.
        ids: One individual ID per row of values, or one pair of family ID and individual ID.
        traits: One name per column of values. If values is a DataFrame whose columns have exactly
            these names, they are matched by name.
        values: The traits, with one row per sample, one column per trait, and NaN for missing
            values. A trait with two distinct values, which may be text, is a case-control status.
        model: "lmm-lasso" (the default) or "tgslmm", which correct for relatedness and population
            structure. Or one that does not: "lasso"; "multitask", in which all traits share their
            markers; "stm", which groups linked markers (`ld_tree`); "graph" or "tree", which link
            correlated traits (`GraphGuided`, `TreeGuided`); or "two-graph", which links correlated
            markers too. "tgslmm" is the mixed model with the penalty of "tree".
        ratio: Stop at this fraction of lambda_max instead of at the threshold. It must be from 1e-6
            to 1.
        n_markers: Stop when this many markers have an effect, or at the ratio 0.01, instead of at
            the threshold. It must be at most 10,000,000, and is ignored if ratio is given.
        permutations: The number of permutations for the threshold (default 100, at most 10,000).
            With 0 there is no threshold, so give ratio or n_markers.
        error_rate: The probability that traits with no signal give any marker (default 0.05).
        rank: Rank the markers by the size of their "effect" (the default), or by their mean
            frequency in "stability" selection.
        n_runs, n_jobs: As in `slep.stability_selection`. They apply only with rank="stability".
        random_state: The seed of the permutations and the half-samples (default 0).
        min_maf, max_missing, min_hwe: The filters on markers, as in `Genotypes.filter`.
        max_sample_missing, heterozygosity_sd: The filters on samples, as in
            `Genotypes.passing_samples`. They are applied first.
        covariates: A matrix with one row per row of values (default none). A data frame may have
            text and categories, as in `slep.fit`. Covariates are never penalised.
        missing: The number that marks a missing trait or covariate, or NaN if no number does. It
            must be given if the data holds -9, which is PLINK's code for a missing value.
        zero: What 0 means in a trait with the values 0, 1 and 2: "missing", as in PLINK's
            case-control coding, or "count" for a real value. It must be given for such a trait,
            unless missing is NaN.
        case: The text that marks a case, or a list with one per trait that is text. By default
            common words such as "case" and "yes" are recognised, and otherwise the later label in
            the alphabet is the case.
        loss: "logistic" or "squares". The default is "logistic" if every trait is a case-control
            status and the model is not a mixed one.
        standardize: Whether the penalty and the kinship act as if each marker had variance 1. The
            default is True, except for "two-graph", which compares the effects per allele.
        shared_delta, reml: For the mixed models, as in `null_fit`.
        sparse_score: Whether the polygenic score of a mixed model leaves out the random effect,
            which would give every marker a small weight (default False).
        tol, progress: As in `slep.path`.

    Returns:
        An `Association`: the ranked markers, their effects and p-values, and a polygenic score.
    """
    method = _MODELS[arguments.choice(model, "model", MODELS)]
    is_stable = arguments.choice(rank, "rank", RANKINGS) == "stability"
    wanted = None if loss is None else as_loss(arguments.choice(loss, "loss", LOSSES))
    if wanted and wanted.has_classes and method.is_mixed:
        raise ValueError(
            f"model is {model!r}; the logistic loss needs a model without a kinship, such as lasso"
        )
    if standardize is None:
        standardize = not method.ties_markers
    standardize = arguments.switch(standardize, "standardize")
    shared_delta = arguments.switch(shared_delta, "shared_delta")
    reml = arguments.switch(reml, "reml")
    if not method.is_mixed and (shared_delta or not reml):
        raise ValueError(f"model is {model!r}; only lmm-lasso and tgslmm estimate a δ")
    sparse_score = arguments.switch(sparse_score, "sparse_score")
    stop, tol = Stop.checked(ratio, n_markers), arguments.positive(tol, "tol")
    permutations, place = threshold_rank(permutations, error_rate)
    if not permutations and stop == (None, None):
        raise ValueError("permutations is 0, so there is no threshold; give n_markers or ratio")
    rng, n_runs = generator(random_state), resample_count(n_runs, "n_runs")
    progress = progress if isinstance(progress, Watcher) else checked_progress(progress)

    _check_pairing(ids, values, covariates)
    files = Fileset(plink)
    Y, names, words = read_values(values, traits, case, missing)
    rows = files.find(ids)
    Y, W = decoded_traits(Y, names, missing, zero), None
    if covariates is not None:
        W = without_code(_coded_covariates(covariates), missing, "covariates")
    used = _usable(files, ids, rows, Y, W)
    if method.is_mixed and len(files.markers) >= len(used):  # before a pass over the files
        check_mixed_memory(Y[used], len(used))
    G = files.read(rows[used])
    passing = G.passing_samples(max_sample_missing, heterozygosity_sd)
    used, failed = used[passing], len(used) - len(passing)
    Y, W = _varying(Y[used], names), None if W is None else W[used]
    pairs = zip(names, map(status_of, Y.T), strict=True)
    statuses = {name: words.get(name, status) for name, status in pairs if status}
    is_logistic = not method.is_mixed and _is_logistic(wanted, names, statuses)
    G = G[passing].filter(min_maf, max_missing, min_hwe)
    check_memory(G.compiled_matrix(), len(names), stop.n_markers or 0)

    # A status becomes 0 and 1 for the logistic loss, and any other trait is standardised.
    centres = np.nanmin(Y, axis=0) if is_logistic else np.nanmean(Y, axis=0)
    spreads = np.nanmax(Y, axis=0) - centres if is_logistic else np.nanstd(Y, axis=0)
    scanner = Scanner(G, standardize, permutations, place, rng)
    scaled = (Y - centres) / spreads
    study = Study(G, scaled, names, W, model, method.build, stop, scanner, tol, progress)
    if W is not None and not is_logistic:
        study.warn_of_explained_traits()
    if method.is_mixed:
        outcome = study.mixed(shared_delta=shared_delta, reml=reml)
    else:
        outcome = study.logistic() if is_logistic else study.linear()

    coef, support, scan = outcome.fit.coef, outcome.fit.support, outcome.scan
    effects = coef if is_logistic else coef * spreads
    score, score_name = np.zeros(len(coef)), "standardised effect"
    if is_stable:
        score, score_name = study.stability(outcome, n_runs, n_jobs), "selection frequency"
    elif len(support):
        deviations = reciprocal(means_and_scales(G[:, support], True)[1])
        score[support] = lengths(coef[support].T) * deviations
    table = marker_table(G, score, effects, names, score_name)
    weights = effects
    if outcome.background is not None and not sparse_score:
        weights = effects + outcome.background * spreads
    return Association(
        **vars(table),
        samples=G.samples,
        unmatched=int(np.count_nonzero(rows < 0)),
        filtered=len(files.markers) - G.shape[1],
        filtered_samples=failed,
        ratio=outcome.ratio,
        converged=outcome.fit.converged,
        null=outcome.null,
        threshold=scan.threshold,
        significant=np.isin(table.index, outcome.significant) if permutations else None,
        permutations=permutations,
        error_rate=float(error_rate),
        p_values=scan.p_values[table.index],
        inflation=scan.inflation,
        inflated=() if method.is_mixed else tuple(compress(names, scan.is_inflated)),
        statuses=statuses,
        fit=score_model(outcome.fit, G, weights, Y, outcome.levels, names, statuses),
    )


def _coded_covariates(table: MatrixLike) -> Array:
    """A categorical gets one column per level. The fits allow for dependent covariates."""
    if is_pandas(table) and table.ndim == 1:
        table = table.to_frame()
    if has_words(table):
        (table,), coding = coded([table], ["covariates"])
        if coding.left_out:
            raise ValueError(f"the covariate {quoted(coding.left_out)} holds IDs; leave it out")
    return read_traits(table, "covariates")


def _is_logistic(loss: Loss | None, names: tuple[str, ...], statuses: dict[str, Status]) -> bool:
    quantities = [name for name in names if name not in statuses]
    if loss is None:
        return not quantities
    if quantities and loss.has_classes:
        raise ValueError(
            f"the trait {quoted(quantities)} has more than two values; the logistic loss needs "
            "cases and controls"
        )
    return loss.has_classes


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
        raise ValueError(
            f"values has {len(Y)} rows; ids and covariates need as many, one per sample"
        )
    if rows.max() < 0:
        raise ValueError(
            f"none of the IDs, such as {np.asarray(ids, dtype=str)[0].tolist()!r}, is in "
            f"{files.fam}, whose first individual is {str(files.individual[0])!r}; the traits need "
            "a column with the IDs of that file"
        )
    usable = (rows >= 0) & ~np.isnan(Y).all(axis=1)
    used = np.flatnonzero(usable if W is None else usable & ~np.isnan(W).any(axis=1))
    if len(used) == 0:
        raise ValueError("no sample with genotypes has a trait and all covariates")
    return used[np.argsort(rows[used])]


def _varying(Y: Array, names: tuple[str, ...]) -> Array:
    for name, column in zip(names, Y.T, strict=True):
        if len(np.unique(seen := column[~np.isnan(column)])) < 2:
            raise ValueError(
                f"the trait {name!r} does not vary among the {len(seen)} matched samples that "
                "have it; leave it out"
            )
    return Y
