"""The work of an AssociationJob."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import cast

import numpy as np

from slep._core.display import counted
from slep._core.limits import resample_count
from slep._core.warnings import warn_caller
from slep.files.data import as_list
from slep.files.messages import listed
from slep.genetics import Association, associate, write_frequencies, write_weights
from slep.jobs.fitting import within_limit
from slep.jobs.monitor import Monitor
from slep.jobs.phenotypes import read_phenotypes
from slep.jobs.requests.association import AssociationJob
from slep.jobs.result import Columns, Drawing, Facts, Result
from slep.jobs.tables import drawing
from slep.jobs.wording import phrase
from slep.selection.workers import Watcher
from slep.solve import Fit


def work(job: AssociationJob, monitor: Monitor) -> Result:
    ids, traits, values, covariates = read_phenotypes(job)
    monitor.report(job.model)
    found = associate(
        job.plink,
        ids,
        traits,
        values,
        job.model,
        ratio=job.ratio,
        n_markers=job.markers,
        permutations=job.permutations,
        error_rate=job.error_rate,
        rank=job.rank,
        n_runs=within_limit(resample_count, job.runs, "runs"),
        random_state=job.seed,
        min_maf=job.min_maf,
        max_missing=job.max_missing,
        min_hwe=job.min_hwe,
        max_sample_missing=job.max_sample_missing,
        heterozygosity_sd=job.heterozygosity_sd,
        covariates=covariates,
        missing=np.nan,  # the table's codes have been read
        case=list(map(str, as_list(job.case))),
        loss=job.loss,
        standardize=job.standardize,
        shared_delta=job.shared_delta,
        reml=job.reml,
        sparse_score=job.sparse_score,
        tol=job.tol,
        n_jobs=job.jobs,
        progress=Watcher(monitor.report, monitor.cancel),
    )
    assert found.fit is not None
    _warn(found, found.fit, job)
    first, *others = cast(tuple[str, ...], job.plink)
    return Result(
        replace(job, loss=found.fit.loss.name),
        found,
        f"Association ({job.model}) on {first}" + (f" and {len(others)} more" if others else ""),
        _facts(found, found.fit, len(ids), job) | _score_facts(found, found.fit, job),
        chosen=_in_cells(found.leading()),
        table=lambda: _in_cells(found.columns()),
        variables=lambda: _variables(found),
        figures=_figures(found, job),
        model=found.fit,
        exports={
            "weights": partial(write_weights, found.fit),
            "frequencies": partial(write_frequencies, found.fit),
        },
    )


def _in_cells(columns: Columns) -> Columns:
    """An unknown position is empty, and so is the p-value of a marker that could not be tested."""
    positions = np.array(["" if np.isnan(p) else int(p) for p in columns["position"]], object)
    return {
        name: np.where(np.isnan(column), "", column.astype(object))
        if name.startswith("p_") and np.isnan(column).any()
        else column
        for name, column in (columns | {"position": positions}).items()
    }


def _variables(found: Association) -> dict[str, object]:
    columns = found.columns()
    variables: dict[str, object] = {
        name: columns[name] for name in ("marker", "chromosome", "position", "allele")
    }
    kept = (
        "score",
        "effects",
        "traits",
        "ratio",
        "threshold",
        "significant",
        "p_values",
        "inflation",
    )
    variables |= {name: value for name in kept if (value := getattr(found, name)) is not None}
    if found.null:
        variables |= {"heritability": found.null.heritability, "at_limit": found.null.at_limit}
    return variables


def _figures(found: Association, job: AssociationJob) -> dict[str, Drawing]:
    scores = "The size of each marker's standardised effects, along the genome."
    if job.rank == "stability":
        scores = "How often half-samples select each marker, on average along their paths."
    tests = "Each marker's own p-value" + (
        ", the least of all traits." if len(found.traits) > 1 else "."
    )
    if job.permutations:
        scores += " Hollow markers do not pass the threshold."
        tests += " Orange markers pass the threshold of the sparse model."
    quantiles = (
        "The p-values against those expected without any signal. The grey band is the 95% range."
    )
    return {
        scores: drawing("manhattan", found),
        tests: drawing("manhattan", found, p_values=True)._replace(name="p-values"),
        quantiles: drawing("qq", found),
    }


def _warn(found: Association, fit: Fit, job: AssociationJob) -> None:
    if found.inflated:
        warn_caller(
            phrase(
                "the genomic inflation of {} is above that of every permutation; if the samples "
                "are related or from several populations, the threshold does not hold, so use "
                "$model lmm-lasso or tgslmm",
                listed(found.inflated, 5),
            )
        )
    if found.statuses and fit.classes is None and not (found.null or job.loss):
        warn_caller(
            phrase(
                "{} is fitted by least squares, like the numeric traits; for the logistic loss, "
                "name only case-control traits in $traits",
                listed(found.statuses, 5),
            )
        )
    if (job.save or job.weights) and not len(fit.support):
        fault = (
            "the score has no marker, so it predicts nothing; set $markers to include markers "
            "below the threshold"
        )
        warn_caller(phrase(fault))


def _facts(found: Association, fit: Fit, rows: int, job: AssociationJob) -> Facts:
    assert found.effects is not None
    assert found.inflation is not None
    used, failed = len(found.samples), found.filtered_samples
    incomplete = rows - used - found.unmatched - failed
    facts: Facts = {
        "samples": f"{used:,} used; {found.unmatched:,} lack genotypes, and {incomplete:,} lack "
        "all traits or a covariate" + (f"; {failed:,} filtered out" if failed else ""),
        "markers": f"{len(found):,} kept, {found.filtered:,} filtered out",
        "traits": listed(found.traits),
    }
    if found.statuses:
        pairs = (
            f"{name} = {own.case}, against {own.control}" for name, own in found.statuses.items()
        )
        is_logistic = fit.classes is not None
        facts["cases"] = "; ".join(islice(pairs, 5)) + ("; …" if len(found.statuses) > 5 else "")
        facts["loss"] = "logistic, so effects are log odds ratios" if is_logistic else "squares"
    if job.covariates:
        facts["covariates"] = listed(as_list(job.covariates))
    if found.null:
        facts["heritability"] = found.null.describe(found.traits)
    facts |= {
        "inflation": found.per_trait([f"{value:.2f}" for value in found.inflation]),
        "lambda": f"{found.ratio:.3g} of lambda_max, "
        f"{counted(int(found.effects.any(axis=1).sum()), 'marker')} with an effect",
        "converged": phrase("yes, within $tol of the optimum") if found.converged else "NO",
        "result": found.verdict,
    }
    if job.rank == "stability":
        facts["score"] = f"the mean frequency in {counted(job.runs, 'half-sample')}"
    return facts


def _score_facts(found: Association, fit: Fit, job: AssociationJob) -> Facts:
    if not (job.save or job.weights):
        return {}
    parts = [counted(len(fit.support), "marker")]
    if found.null:
        parts += [f"{'without' if job.sparse_score else 'which carry'} the random effect"]
    if job.covariates:
        parts += ["with the covariates held at their means"]
    return {"polygenic score": ", ".join(parts)}
