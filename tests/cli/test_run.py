"""slep run gives what the solver gives in Python, under SLEP's names and in its shapes."""

import numpy as np
import pandas
import pytest
import scipy.io
from numpy.testing import assert_allclose
from sklearn.datasets import dump_svmlight_file

import slep
from slep._core.names import SOLVERS
from slep.cli import main
from slep.jobs.values import parse

TREE, TASK_TREE = "ind=[-1,1,4;-1,3,6;1,1,1]", "[-1,1;-1,2;1,1]"
TASKS, SEVERAL = "--tasks site", "--response y y2"
# What each solver needs beyond its data and --z 0.1, by the start of its name.
FLAGS = {
    "gl": "--opt ind=0:3:6",
    "sg": "--z 0.1 0.1 --opt ind=[1,4;3,6;1,1]",
    "mc_sg": f"{SEVERAL} --z 0.1 0.1",
    "mt": TASKS,
    "mcLeast": SEVERAL,
    "tree_L": f"--opt {TREE}",
    "tree_mt": f"{TASKS} --opt ind_t={TASK_TREE}",
    "tree_mcLeast": f"{SEVERAL} --opt ind={TASK_TREE}",
    "tree_mcLogistic": f"--opt ind={TASK_TREE}",
    "fused": "--opt fusedPenalty=0.01",
    "tesla": f"{TASKS} --z 0.1 0.1",
    "overlapping": "--z 0.01 0.01 --opt G=[1:4,3:6] ind=[1,5;4,8;1,1]",
    "accel_grad_mlr": SEVERAL,
    "accel_grad_mtl": TASKS,
    "mat_": SEVERAL,
    "pathSolutionLeast": f"{SEVERAL} --z 0.1 0.5 --opt fName=mcLeastR rFlag=1",
    "pathSolutionLogistic": f"{TASKS} --z 0.1 0.5 0.3 --opt fName=mtLogisticR rFlag=1",
}
NOT_FROM_TABLES = {"LeastR_seq", "LogisticR_seq", "teslaLeastLogistic", "accel_grad_mc"}


@pytest.mark.parametrize("name", sorted(set(SOLVERS) - NOT_FROM_TABLES))
def test_every_solver_runs_from_a_table(study, command, name):
    _, y, frame = study
    labels = np.where(y > 0, "ill", "well") if "Logistic" in name or name == "tesla" else y
    frame.assign(y=labels, y2=-y, site=["b", "a"] * 30).to_csv("data.csv", index=False)
    flags = next((FLAGS[start] for start in FLAGS if name.startswith(start)), "")
    printed = command(f"run {name} data.csv --features 1:6 --z 0.1 {flags} --out x.csv --out x.mat")
    saved, table = scipy.io.loadmat("x.mat", simplify_cells=True), pandas.read_csv("x.csv")
    outputs = saved.get("res") if name == "tesla" else saved
    x = next(outputs[key] for key in ("x", "X", "W", "Theta") if key in outputs)
    assert table["feature"].tolist()[-6:] == list(frame)[:6]
    assert_allclose(table.iloc[-6:, 1:], x.reshape(6, -1))
    assert f"  {frame.columns[np.abs(x).reshape(6, -1).max(axis=1).argmax()]} " in printed


def test_the_outputs_have_sleps_names_and_shapes(study, command):
    A, y, frame = study
    frame.assign(y=1 + (y > 0)).to_csv("data.csv", index=False)
    printed = command("run logisticr data.csv --z 0.1 --opt rFlag=1 --opt tol=1e-8 --out x.mat")
    expected, saved = slep.LogisticR(A, y > 0, 0.1, rFlag=1, tol=1e-8), scipy.io.loadmat("x.mat")
    assert_allclose(saved["x"], expected.x[:, None])
    for name in ("c", "funVal", "ValueL"):
        assert_allclose(saved[name], np.atleast_2d(getattr(expected, name)), strict=True)
    assert "2 (+1) against 1 (-1)" in printed
    assert f"yes, in {len(expected.funVal)} iterations" in printed


def test_a_mat_file_carries_the_whole_call_and_flags_override_it(study, command):
    A, y, _ = study
    opts = {"rFlag": 1, "ind": [0, 2, 6], "maxIter": 3, "tol": 0, "note": "mine"}
    scipy.io.savemat("call.mat", {"A": A, "y": y, "z": 0.2, "opts": opts})
    assert "NO: stopped by maxIter after 3" in command("run glLeastR call.mat --out x.mat")
    assert_allclose(scipy.io.loadmat("x.mat")["x"][:, 0], slep.glLeastR(A, y, 0.2, opts).x)
    expected = slep.glLeastR(A, y, 0.5, opts, maxIter=7).x
    for source in ("call.mat", "data.csv --opts call.mat"):
        command(f"run glLeastR {source} --z 0.5 --opt maxIter=7 --out x.mat")
        assert_allclose(scipy.io.loadmat("x.mat")["x"][:, 0], expected)


def test_a_column_of_tasks_sorts_the_rows(study, command):
    A, y, frame = study
    frame.assign(site=["b", "a"] * 30).to_csv("data.csv", index=False)
    command("run mtLeastR data.csv --tasks site --z 5 --out x.csv")
    order = np.r_[0:60:2, 1:60:2]
    expected = slep.mtLeastR(A[order], y[order], 5, ind=[0, 30, 60]).x
    assert_allclose(pandas.read_csv("x.csv")[["coefficient b", "coefficient a"]], expected)


def test_many_classes_are_each_fitted_against_the_rest(study, command):
    A, y, frame = study
    classes = np.digitize(y, [-2, 2])
    frame.assign(y=np.array(list("abc"))[classes]).to_csv("data.csv", index=False)
    command("run mcLogisticR data.csv --z 0.01 --out x.csv")
    x, c, *_ = slep.mcLogisticR(A, np.eye(3)[classes], 0.01)
    assert_allclose(pandas.read_csv("x.csv", index_col=0), np.vstack([c, x]))


def test_the_solvers_of_other_data_run_too(study, command):
    A, y, _ = study
    labels, cube = np.sign(y), A.T.reshape(2, 3, 60)
    dump_svmlight_file(A, labels, "part_1.txt", zero_based=False)
    opts = {"ind1": [0, 30, 60], "ind2": [0, 20, 60]}
    scipy.io.savemat("mixed.mat", {"A": A, "y": labels, "B": A, "b": y, "opts": opts})
    scipy.io.savemat("cube.mat", {"A": cube, "Y": labels})
    np.save("S.npy", S := np.cov(A.T))
    files = "--opt fileName=part fileNum=1 m=60 n=6"
    mixed = slep.teslaLeastLogistic(A, A, labels, y, 0.1, 0.2, opts)
    for line, expected in {
        f"LeastR_seq --z 2 {files}": slep.LeastR(A, labels, 2).x,
        f"LogisticR_seq --z 0.1 {files}": slep.LogisticR(A, labels, 0.1).x,
        "LeastR part_1.txt --z 2": slep.LeastR(A, labels, 2).x,
        "teslaLeastLogistic mixed.mat --z 0.1 0.2": mixed.x,
        "accel_grad_mc cube.mat --lambda 1": slep.accel_grad_mc(cube, labels, 1).W,
        "sparseInverseCovariance S.npy --z 0.1": slep.sparseInverseCovariance(S, 0.1),
        "sparseInverseCovariance data.csv --ignore y --z 0.1": slep.sparseInverseCovariance(S, 0.1),
    }.items():
        command(f"run {line} --out x.csv")
        table = pandas.read_csv("x.csv", index_col=0)[-len(expected) :]
        assert_allclose(table.squeeze(), expected, atol=1e-6)


def test_the_response_may_have_a_file_of_its_own(study, command):
    A, y, _ = study
    np.save("A.npy", A)
    np.save("y.npy", y)
    np.savetxt("y.csv", y)
    for name in ("y.npy", "y.csv"):
        command(f"run LeastR A.npy --response-file {name} --z 3 --out x.csv")
        assert_allclose(pandas.read_csv("x.csv")["coefficient"], slep.LeastR(A, y, 3).x)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 1e-3),
        ("-Inf", -np.inf),
        ("true", 1),
        ("0:10:30", [0, 10, 20, 30]),
        ("0.1:0.1:0.3", [0.1, 0.2, 0.3]),
        ("0,2,5", [0, 2, 5]),
        ("[1 2; 3, 4]", [[1, 2], [3, 4]]),
    ],
)
def test_values_are_read_as_in_matlab(text, value):
    assert_allclose(parse(text, "ind"), value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("LeestR data.csv --z 1", "try LeastR"),
        ("LeastR data.csv", "needs z: give --z"),
        ("LeastR --z 1", "needs a DATA file"),
        ("LeastR absent.csv --z 1", "absent.csv: No such file"),
        ("LeastR . --z 1", "not a file"),
        ("LeastR data.csv --z 0,1", "decimal with a point"),
        ("LeastR data.csv --z []", "takes numbers"),
        ("LeastR data.csv --z 1 --encoding rot13", "such as cp1252"),
        ("LeastR data.csv --z big", "takes numbers"),
        ("LeastR data.csv --z 1 2", "z "),
        ("LeastR data.csv --z 1 --opt rflag=1", "no option 'rflag'"),
        ("LeastR data.csv --z 1 --opt rFlag", "NAME=VALUE"),
        ("LeastR data.csv --z 1 --opt x0=1:1e12", "10,000,000 entries"),
        ("LeastR data.csv --z 1 --opt x0=[1,2;3]", "a matrix such as"),
        ("LeastR data.csv --z 1 --response grösze", "it has größe"),
        ("LeastR data.csv --z 1 --tasks b", "such as mtLeastR"),
        ("LogisticR data.csv --z 1", "exactly two classes"),
        ("glLeastR data.csv --z 1", "opts.ind"),
    ],
)
def test_a_mistake_is_one_line(study, refused, line, message):
    assert message in refused(f"run {line}")


def test_the_help_after_a_solver_is_that_solvers(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["run", "fusedLeastR", "--help"])
    assert "fusedPenalty" in capsys.readouterr().out


def cells_of(*blocks):
    cells = np.empty(len(blocks), object)
    for k, block in enumerate(blocks):
        cells[k] = block
    return cells


@pytest.mark.parametrize("name", ["mtLeastR", "mtLogisticR"])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csc_array])
def test_cell_arrays_are_the_tasks_of_an_mt_solver(study, command, name, form):
    A, y = study[0], np.sign(study[1])
    tasks = {"X": cells_of(form(A[:25]), A[25:]), "Y": cells_of(y[:25], y[25:])}
    scipy.io.savemat("d.mat", tasks | {"opts": {"rFlag": True}})
    command(f"run {name} d.mat --z 0.2 --out x.mat")
    expected = getattr(slep, name)(A, y, 0.2, ind=[0, 25, 60], rFlag=1).x
    assert_allclose(scipy.io.loadmat("x.mat")["x"], expected, atol=1e-9)


def test_cells_that_do_not_fit_are_refused(study, refused):
    A, y, _ = study
    tasks = {"X": cells_of(A[:25], A[25:]), "Y": cells_of(y[:25], y[25:])}
    scipy.io.savemat("d.mat", tasks | {"other": cells_of(y[:35], y[35:])})
    assert "one response per row" in refused("run mtLeastR d.mat --z 1 --response other")
    assert "end at 25, 60" in refused("run mtLeastR d.mat --z 1 --opt ind=0:30:60")
    assert "such as mtLeastR" in refused("run LeastR d.mat --z 1")
