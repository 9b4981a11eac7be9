"""The work of a PredictJob on PLINK files."""

import os

import numpy as np

from slep._core.cells import folded
from slep._core.display import counted
from slep._core.types import Array, LabelArray
from slep.files.data import as_list
from slep.files.messages import listed, refusal
from slep.genetics.plink import Fileset
from slep.genetics.polygenic import PolygenicScores, TooFewMatches, polygenic_scores
from slep.genetics.statuses import Status, case_among, read_values, status_of
from slep.jobs import predictions
from slep.jobs.monitor import Monitor
from slep.jobs.phenotypes import read_phenotypes
from slep.jobs.requests.association import AssociationJob
from slep.jobs.requests.prediction import PredictJob
from slep.jobs.result import Facts, Result
from slep.jobs.scoring import scores_of
from slep.jobs.wording import phrase
from slep.selection.workers import Watcher
from slep.solve import Fit


def work(job: PredictJob, fit: Fit, plink: str, monitor: Monitor) -> Result:
    for name in ("features", "transpose", "times", "event"):
        if getattr(job, name):
            raise ValueError(phrase(f"${name} has no meaning for PLINK files"))
    if job.response and job.phenotypes is None:
        raise ValueError(phrase("$response names columns of $phenotypes, which is not given"))
    monitor.report(f"reading {plink}")
    try:
        found = polygenic_scores(
            fit,
            plink,
            match=job.match,
            min_matched=job.min_matched,
            progress=Watcher(monitor.report, monitor.cancel),
        )
    except TooFewMatches as error:
        raise refusal(error.fault, error.remedy) from None
    m = len(found.samples)
    predictors, everyone = found.predictors.reshape(m, *fit.coef.shape[1:]), np.ones(m, bool)
    columns = predictions.columns(fit, found.columns(), predictors, everyone)
    traits = f" for {listed(fit.response_names)}" if fit.response_names else ""
    facts: Facts = {
        "data": counted(m, "sample"),
        "model": f"{fit.loss.name} loss{traits}",
        "markers": found.matching,
        "missing calls": f"{found.missing_calls:,}, filled with the training means",
    }
    if job.phenotypes is not None:
        facts |= _accuracy(job, fit, plink, found)
    more = {"score": found.scores, "family_ids": found.families}
    more |= {"markers": found.markers, "status": found.status}
    model = "the model" if isinstance(job.model, Fit) else os.fspath(job.model)
    return Result(
        job,
        fit.loss.decode(predictors, fit.classes),
        f"Polygenic scores of {model} for {plink}",
        facts,
        chosen=columns,
        table=lambda: columns,
        variables=lambda: predictions.variables(fit, found.samples, predictors, everyone) | more,
    )


def _accuracy(job: PredictJob, fit: Fit, plink: str, found: PolygenicScores) -> Facts:
    """The loss's scores, over the samples whose traits the table has."""
    assert job.phenotypes is not None
    wanted = as_list(job.response) or list(map(str, fit.response_names or ()))
    zero = job.zero or (None if fit.classes is None else "missing")
    request = AssociationJob(
        plink, job.phenotypes, traits=wanted, missing=job.missing, zero=zero, **job.layout
    )
    ids, names, values, _ = read_phenotypes(request)
    rows = Fileset(plink).find(ids)
    if rows.max() < 0 or len(names) != len(found.traits):
        raise ValueError(
            phrase(
                "$phenotypes has {} of {} in {}; it needs the model's {}",
                counted(len(names), "trait"),
                counted(int(np.sum(rows >= 0)), "sample"),
                plink,
                listed(found.traits),
            )
        )
    values, words = _coded(values, names, list(map(str, as_list(job.case))), fit)
    y = np.full(found.predictors.shape, np.nan, float if fit.classes is None else object)
    for t, column in enumerate(values.T):
        if fit.classes is not None and status_of(column):
            is_case = (column == np.nanmax(column)).astype(int)
            column = np.where(np.isnan(column), np.nan, fit.classes.astype(object)[is_case])
        y[rows[rows >= 0], t] = column[rows >= 0]
    predictors = found.predictors.reshape(len(y), *fit.coef.shape[1:])
    cases = listed((f"{name} = {status.case}" for name, status in words.items()), 5)
    facts: Facts = {"cases": cases} if words else {}
    return facts | scores_of(fit, y, predictors, None, np.ones(len(y), bool))


def _coded(
    values: LabelArray, names: list[str], cases: list[str], fit: Fit
) -> tuple[Array, dict[str, Status]]:
    """The traits as numbers. Only a logistic model with one pair of labels keeps its words."""
    statuses = read_values(values, names, cases, None)[2]
    labels = [] if fit.classes is None else [folded(str(label)) for label in fit.classes]
    for name, status in statuses.items():
        words = set(map(folded, status))
        if words == set(labels) and words.isdisjoint(map(folded, cases)):
            cases = [*cases, labels[1]]
        if not case_among(words, list(map(folded, cases))):
            raise refusal(
                f"the model does not say which of {listed(status)} is a case of {name}",
                "set $case to the label that the cases had in the fit",
            )
    numbers, _, statuses = read_values(values, names, cases, None)
    return numbers, statuses
