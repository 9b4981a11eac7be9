"""A job declares its settings once, and checks them when it is made."""

import pickle
from dataclasses import FrozenInstanceError, dataclass, field
from pathlib import Path

import numpy as np
import pytest

import slep
from slep import jobs, losses
from slep.cli import main
from slep.jobs import AssociationJob, CrossValidationJob, PathJob, SolverJob, StabilityJob
from slep.jobs.choices import PENALTIES


@pytest.mark.parametrize(
    "job",
    [
        SolverJob("leastr", Path("d.csv"), z=np.array([0.1]), opt={"rFlag": 1}),
        PathJob("d.csv", penalty="fused", parameters={"fusion": 2}, out="x.csv"),
        CrossValidationJob("d.csv", response="y", folds=np.int64(3)),
        StabilityJob("d.csv", lambdas=[2, 1]),
        AssociationJob("mice", "t.csv", reml=False),
        jobs.InfoJob("d.csv", separator="tab"),
        jobs.VerifyJob([Path("calls.mat"), "more.mat"], tol=1e-4),
        jobs.PredictJob(Path("m.json"), "d.csv", out="p.csv"),
        jobs.DemoJob(),
        jobs.FitJob("d.csv", lam=2),
        jobs.SolverValidationJob("LeastR", "d.csv", second=[1, 2], leave_one_out=True),
        jobs.SimulationJob(truth="fused"),
    ],
    ids=lambda job: type(job).__name__,
)
def test_a_job_is_a_value_that_its_settings_describe_whole(job):
    assert type(job).from_values(job.values()) == job
    assert pickle.loads(pickle.dumps(job)) == job
    assert eval(repr(job), {type(job).__name__: type(job)}) == job
    assert set(job.values()) <= {setting.name for setting in job.settings()}
    for setting in job.settings():
        assert setting.help
        assert not set("{$") & set(setting.help)
        assert setting.offers is None or setting.offers()
    with pytest.raises(FrozenInstanceError):
        job.sheet = "other"


def test_a_job_does_not_follow_the_callers_lists():
    names, opt = ["a"], {"rFlag": 1}
    job = SolverJob("LeastR", "d.csv", features=names, opt=opt)
    names.append("b")
    opt.clear()
    assert (job.features, job.opt) == (("a",), {"rFlag": 1})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"data": np.eye(2)}, "(?s)`data` is .* a path or a Table or a Data"),
        ({"rule": "worst"}, "`rule` is 'worst'; it must be one of best, one-se"),
        ({"loss": "hinge"}, "`loss` is 'hinge'; it must be one of squares, "),
        ({"folds": 2.5}, "`folds` is 2.5; it must be a whole number"),
        ({"seed": -1}, "`seed` is -1; it must be a whole number of at least 0"),
        ({"intercept": "no"}, "`intercept` is 'no'; it must be True or False"),
        ({"tol": None}, "`tol` is None; it must be a number"),
        ({"tol": np.nan}, "`tol` is nan; it must be a finite number above 0"),
        ({"groups": 2}, "`groups` has no effect on `penalty` l1"),
        (
            {"parameters": {"fusion": 2}},
            "`fusion` has no effect on `penalty` l1; it goes with fused",
        ),
        ({"parameters": {"fuson": 2}}, "`parameters` has 'fuson'; it takes l1_ratio, fusion"),
    ],
)
def test_a_bad_setting_is_refused_under_its_python_name(given, message):
    with pytest.raises(ValueError, match=message):
        CrossValidationJob(**{"data": "d.csv"} | given)


def test_a_front_end_spells_the_settings_but_not_the_users_text():
    with pytest.raises(ValueError, match="`rule`") as caught:
        CrossValidationJob("d.csv", rule="$tol {}")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert jobs.worded(error, str.upper).startswith("RULE is '$tol {}'; ")


@pytest.mark.parametrize("name", PENALTIES)
def test_each_penalty_is_the_librarys_with_its_declared_defaults(data, name):
    labels = [0, 0, 1, 1, 2, 2]
    penalty, groups = {
        "l1": (slep.penalties.L1(), None),
        "group": (slep.penalties.Group(labels), labels),
        "sparse-group": (slep.penalties.SparseGroup(labels, 0.5), 2),
        "tree": (slep.penalties.Tree([[0, 1], range(6)]), [[0, 1], range(6)]),
        "overlapping": (slep.penalties.Overlapping(labels), "2"),
        "latent-group": (slep.penalties.LatentGroup([[0, 1], [1, 2]]), [[0, 1], [1, 2]]),
        "progression": (slep.penalties.Fused(1, along="tasks") + slep.penalties.Group(), None),
        "adaptive": (slep.penalties.AdaptiveL1(), None),
        "mcp": (slep.penalties.MCP(), None),
        "scad": (slep.penalties.SCAD(), None),
        "fused": (slep.penalties.Fused(1), None),
        "trace": (slep.penalties.TraceNorm(), None),
    }[name]
    data.y = np.column_stack([data.y, data.A[:, 1]])
    job = PathJob(data, penalty=name, groups=groups, lambdas=5, standardize=False)
    expected = slep.path(data.A, data.y, penalty, [5]).coef
    np.testing.assert_allclose(jobs.run(job).value.coef, expected, atol=1e-9)


@pytest.fixture
def made():
    """The scales with which a new loss, called scaled, has been used."""
    scales = []

    @dataclass(frozen=True)
    class Scaled(losses.Squares):
        name = "scaled"
        scale: float = field(default=2.0, metadata={"help": "the size, in %"})

        def kernel(self, *arguments):
            scales.append(self.scale)
            return super().kernel(*arguments)

    yield scales
    del losses.base._by_name[Scaled.name]


def test_a_new_loss_and_its_parameter_become_flags(data, made, capsys):
    assert (
        main(
            [
                "cv",
                "data.csv",
                "--loss",
                "scaled",
                "--scale",
                "3",
                "--n-lambdas",
                "5",
                "--min-ratio",
                "0.1",
            ]
        )
        == 0
    )
    assert "scaled loss" in capsys.readouterr().out
    assert set(made) == {3}
    assert main(["cv", "data.csv", "--scale", "3"]) == 1
    assert "--scale has no effect without --loss; it goes with scaled" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["path", "--help"])
    assert "the size, in %, for scaled (2)" in capsys.readouterr().out
