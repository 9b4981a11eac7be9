"""The work of an AssociationJob."""

from functools import partial

import numpy as np

from slep._core.display import counted
from slep.files.data import as_list
from slep.files.messages import listed
from slep.genetics.association import Association, associate
from slep.jobs.monitor import Monitor
from slep.jobs.phenotypes import read_phenotypes
from slep.jobs.requests.association import AssociationJob
from slep.jobs.result import Facts, Result
from slep.jobs.tables import drawing
from slep.jobs.wording import phrase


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
        min_maf=job.min_maf,
        max_missing=job.max_missing,
        covariates=covariates,
        missing=np.nan,  # the table's codes have been read
        standardize=job.standardize,
        shared_delta=job.shared_delta,
        reml=job.reml,
        tol=job.tol,
        progress=partial(monitor.report, job.model),
    )
    table, size = found.columns(), np.count_nonzero(found.score)
    table["position"] = np.array(["" if np.isnan(p) else int(p) for p in table["position"]], object)
    kept = {name: getattr(found, name) for name in ("score", "effects", "traits", "ratio")}
    places = {
        name: found.columns()[name] for name in ("marker", "chromosome", "position", "allele")
    }
    if found.null:
        kept |= {"heritability": found.null.heritability, "at_limit": found.null.at_limit}
    caption = "The length of each marker's standardised effects, along the genome."
    return Result(
        job,
        found,
        f"Association ({job.model}) on {job.plink}",
        _facts(found, len(ids), job),
        chosen={name: column[:size] for name, column in table.items()},
        table=lambda: table,
        variables=lambda: places | kept,
        figures={caption: drawing("manhattan", found)},
    )


def _facts(found: Association, rows: int, job: AssociationJob) -> Facts:
    used, incomplete = len(found.samples), rows - len(found.samples) - found.unmatched
    facts: Facts = {
        "samples": f"{used:,} used; {found.unmatched:,} lack genotypes, and {incomplete:,} lack "
        "all traits or a covariate",
        "markers": f"{len(found):,} kept, {found.filtered:,} filtered out",
        "traits": listed(found.traits),
        "lambda": f"{found.ratio:.3g} of lambda_max, "
        f"{counted(int((found.score != 0).sum()), 'marker')} with an effect",
        "converged": phrase("yes, within $tol of the optimum") if found.converged else "NO",
    }
    if job.covariates:
        facts["covariates"] = listed(as_list(job.covariates))
    if found.null:
        facts["heritability"] = found.null.describe(found.traits)
    return facts
