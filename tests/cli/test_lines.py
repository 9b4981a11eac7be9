"""A job turns back into the command that makes it."""

import shlex

import pytest

from slep import jobs
from slep.cli import lines, main

ODD = ["-x", "a b", "it's", "$HOME", "größe", "--top", "-1"]


@pytest.mark.parametrize(
    "job",
    [
        jobs.CrossValidationJob("-odd name.csv", features=ODD, intercept=False, standardize=False),
        jobs.PathJob("d.csv", penalty="fused", parameters={"fusion": 2.5}, out=["a.mat", "-b.csv"]),
        jobs.FitJob("d.csv", lam=1e-7, separator="\t", response="-1", on_missing="drop"),
        jobs.SolverValidationJob(
            "LeastR", "d.mat", z="[1 2]", opt={"x0": "-1:3"}, second=[1.0, 2.0]
        ),
        jobs.SolverJob("LeastR_seq", z="1"),
        jobs.AssociationJob("mice.bed", "t.csv", missing=-1e-9, reml=False),
        jobs.VerifyJob(["a.mat", "b.mat"]),
        jobs.SimulationJob(classes=True),
    ],
    ids=lambda job: type(job).__name__,
)
def test_the_command_of_a_job_makes_that_job(job, monkeypatch):
    def compare(made, *_, **__):
        assert repr(made).replace("./-", "-") == repr(job)
        raise KeyboardInterrupt

    monkeypatch.setattr(jobs, "run", compare)
    assert main(shlex.split(lines.command_line(job))[1:]) == 130


def test_on_windows_it_is_quoted_for_powershell(monkeypatch):
    job = jobs.InfoJob(r"C:\it's ’ $x.csv", top=3)
    monkeypatch.setattr("sys.platform", "win32")
    assert lines.command_line(job) == r"slep info 'C:\it''s ’’ $x.csv' --top 3"
