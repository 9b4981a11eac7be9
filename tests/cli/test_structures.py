"""Latent groups, disease progression, and the neighbours of a mask or a graph."""

from pathlib import Path

import numpy as np
import pandas
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose

import slep
from slep.penalties import Fused, GraphFused, Group, LatentGroup, block_tree, grid_graph
from tests.cli.conftest import NAMES

ONE_FIT = "--lambdas 8 --tol 1e-12 --folds 2 --save m.json"
SETS = {"first": [0, 3], "second": [1, 2, 3], "third": [2, 4]}
MASK = np.array([[1, 1, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]], bool)
EDGES = [(0, 1), (3, 4), (3, 5)]


def assert_saved(A, y, penalty, **more):
    expected = slep.fit(A, y, penalty, 8, tol=1e-12, **more)
    assert expected.coef.any()
    assert_allclose(slep.load("m.json").coef, expected.coef, atol=1e-5)


def test_gene_sets_lead_to_latent_groups_and_the_chosen_ones_are_named(study, command, refused):
    A, y, _ = study
    lines = ["\t".join([name, "", *(NAMES[j] for j in own)]) for name, own in SETS.items()]
    Path("sets.gmt").write_text("\n".join(lines), "utf-8")
    line = "data.csv --groups sets.gmt"
    assert "--penalty latent-group" in refused(f"cv {line}")
    assert "--penalty latent-group" in refused(f"cv {line} --penalty group")
    assert "use --penalty latent-group" in command(f"path {line} --penalty overlapping")
    assert "1 of 3: first\n" in command(f"cv {line} --penalty latent-group {ONE_FIT}")
    assert_saved(A[:, :5], y, LatentGroup(SETS), standardize=True)
    assert "1 of 3: first\n" in command(f"stability {line} --penalty latent-group --runs 20")


def test_of_many_groups_the_summary_names_the_largest_and_the_file_all(study, command, rng):
    A = rng.standard_normal((80, 24))
    np.savez("d.npz", A=A, y=A @ 1.3 ** np.arange(24))
    printed = command(f"cv d.npz --groups 2 --penalty latent-group {ONE_FIT} --out x.mat")
    assert "12 of 12: 12, 11, 10, " in printed
    assert scipy.io.loadmat("x.mat")["selected_groups"].size == 12
    command("cv d.npz --groups 2 --penalty group --lambdas 1 --relative --out x.mat")
    assert scipy.io.loadmat("x.mat")["selected_groups"].size == 0


def test_a_feature_in_no_latent_group_stays_out(study, command):
    A, y, _ = study
    rows = [(NAMES[j], name) for name, own in SETS.items() for j in own]
    pandas.DataFrame(rows, columns=["feature", "group"]).to_csv("g.csv", index=False)
    printed = command(f"cv data.csv --groups g.csv --penalty latent-group {ONE_FIT}")
    assert "1 feature, kept out of the model: f" in printed
    assert_saved(A, y, LatentGroup(SETS), standardize=True)


def test_progression_fuses_the_responses_in_the_order_given(study, command, refused):
    A, y, frame = study
    frame.assign(late=1.2 * y + A[:, 1], mid=1.1 * y).to_csv("data.csv", index=False)
    flags = "--penalty progression --fusion 2 --sharing 0.5"
    assert "y, mid, late" in command(f"cv data.csv --response y mid late {flags} {ONE_FIT}")
    Y = np.column_stack([y, 1.1 * y, 1.2 * y + A[:, 1]])
    assert_saved(A, Y, Fused(2, along="tasks") + 0.5 * Group(), standardize=True)
    assert "needs several names in --response" in refused(f"path data.csv {flags}")
    assert "--sharing is -1" in refused(f"path data.csv --response y mid {flags} --sharing -1")


def test_progression_sorts_tasks_that_are_numbers(study, command):
    A, y, frame = study
    frame.assign(month=np.tile([12, 0, 6], 20)).to_csv("data.csv", index=False)
    command(f"cv data.csv --tasks month --penalty progression {ONE_FIT}")
    assert slep.load("m.json").task_labels == ("0", "6", "12")
    tasks = [[own[t::3] for t in (1, 2, 0)] for own in (A, y)]
    assert_saved(*tasks, Fused(1, along="tasks") + Group(), standardize=True)


@pytest.mark.parametrize("name", ["mask.npy", "mask.csv", "named.csv", "mask.xlsx", "mask.mat"])
def test_a_mask_counts_its_cells_as_the_program_that_wrote_it(study, command, name):
    A, y, _ = study
    np.save("mask.npy", MASK)
    np.savetxt("mask.csv", 255 * MASK, "%d", ",")
    pandas.DataFrame(MASK).add_prefix("V").to_csv("named.csv")
    pandas.DataFrame(MASK * 1).to_excel("mask.xlsx", header=False, index=False)
    scipy.io.savemat("mask.mat", {"Mask": MASK.T, "other": 1})
    assert "6 of" in command(f"cv data.csv --penalty fused --mask {name} {ONE_FIT}")
    assert_saved(A, y, GraphFused(features=grid_graph(MASK)))


@pytest.mark.parametrize("penalty", ["fused", "tree"])
def test_whole_volumes_keep_out_what_is_outside_the_mask(study, command, rng, penalty):
    mask, volumes = rng.random((3, 4, 2)) < 0.7, rng.standard_normal((60, 3, 4, 2))
    y = 3 * volumes[:, :2].sum(axis=(1, 2, 3)) + (age := rng.standard_normal(60))
    A = np.column_stack([age, volumes.reshape(60, -1, order="F")])
    scipy.io.savemat("scans.mat", {"A": A, "y": y, "brain": mask})
    printed = command(f"cv scans.mat --penalty {penalty} --mask brain --unpenalized 1 {ONE_FIT}")
    assert "selected groups" not in printed
    # The oracle has the voxels in NumPy's order, and the age last.
    A, tree = np.column_stack([volumes[:, mask], age]), block_tree(mask)
    own = {"fused": GraphFused(features=grid_graph(mask))}
    own["tree"] = slep.penalties.Tree(list(tree.groups), tree.weights)
    more = {"unpenalized": [mask.sum()], "standardize": penalty == "tree"}
    expected = slep.fit(A, y, own[penalty], 8, tol=1e-12, **more)
    command("predict m.json scans.mat --out p.csv")
    assert_allclose(pandas.read_csv("p.csv")["prediction"], expected.predict(A), atol=1e-4)


def test_a_mask_gives_the_tree_of_its_blocks(study, command):
    np.save("mask.npy", MASK)
    command(f"cv data.csv --penalty tree --mask mask.npy {ONE_FIT}")
    assert_saved(*study[:2], block_tree(MASK), standardize=True)


def graph_files():
    adjacency = np.zeros((6, 6), int)
    adjacency[tuple(zip(*EDGES, strict=True))] = 1
    named = pandas.DataFrame(np.array(NAMES)[EDGES], columns=["from", "to"])
    square = pandas.DataFrame(adjacency + adjacency.T, NAMES, NAMES).iloc[::-1, ::-1]
    return {
        "named.csv": lambda name: named.to_csv(name, index=False),
        "indexed.csv": lambda name: named.assign(weight=1).to_csv(name),
        "noted.csv": lambda name: (
            named.assign(note="x", weight=1).iloc[:, [3, 0, 1, 2]].to_csv(name)
        ),
        "bare.txt": lambda name: named.to_csv(name, sep=" ", index=False, header=False),
        "weighed.csv": lambda name: named.assign(w=1).to_csv(name, index=False, header=False),
        "twice.csv": lambda name: np.savetxt(
            name, np.argwhere(square.values[::-1, ::-1]) + 1, "%d", ","
        ),
        "square.csv": square.to_csv,
        "labelled.csv": lambda name: square.to_csv(name, index_label="gene"),
        "plain.csv": lambda name: np.savetxt(name, adjacency, "%d", ","),
        "edges.mat": lambda name: scipy.io.savemat(name, {"E": np.array(EDGES) + 1.0}),
        "dense.npy": lambda name: np.save(name, adjacency.T + np.eye(6)),
        "sparse.npz": lambda name: scipy.sparse.save_npz(name, scipy.sparse.csr_array(adjacency)),
    }


@pytest.mark.parametrize("name", graph_files())
def test_each_form_of_a_graph_gives_the_same_fit(study, command, name):
    A, y, _ = study
    graph_files()[name](name)
    printed = command(f"cv data.csv --penalty fused --graph {name} --fusion 2 {ONE_FIT}")
    assert printed.split("\n  edges")[1].split()[0] == "3"
    assert "warning" not in printed
    assert_saved(A, y, GraphFused(features=EDGES, fusion=2))


def test_a_job_takes_a_mask_or_edges_as_the_library_does(study):
    A, y, _ = study
    for given, graph in ({"mask": MASK}, grid_graph(MASK)), ({"graph": EDGES}, EDGES):
        job = slep.jobs.CrossValidationJob(
            "data.csv", penalty="fused", lambdas=8, tol=1e-12, **given
        )
        slep.jobs.run(job).save("m.json", "r.html")
        assert_saved(A, y, GraphFused(features=graph))


def test_edges_at_unknown_names_are_left_out_with_a_warning(study, command):
    A, y, _ = study
    Path("g.csv").write_text("from,to,weight\nd,e,-2\nd,TP53,1\n")
    assert "no feature TP53" in command(f"cv data.csv --penalty fused --graph g.csv {ONE_FIT}")
    assert_saved(A, y, GraphFused(features=[(3, 4, -2)]))


@pytest.mark.parametrize(
    ("flags", "text", "said"),
    [
        ("fused --graph", "0,1\n1,2\n2,3\n", "nor a number from 1 to 6"),
        ("fused --graph", "1,2\n2,7\n2,3\n", "row 2, column 2 holds '7'"),
        ("fused --graph", "from,to\nx,z\nu,v\n", "neither among the features"),
        ("fused --graph", "b,c,1\nc,b,2\n", "the weights 1 and 2"),
        ("fused --graph", "0,1,0,0\n" * 4, "is 4 x 4, but the data has 6 features"),
        ("fused --graph", "b,b\nc,c\n", "has no edge"),
        ("fused --unpenalized b --graph", "b,c\nc,d\n", "an edge at b"),
        ("fused --mask", "1,1\n0,1\n", "marks 3 of its 2 x 2 cells, but the data has 6"),
        ("tree --mask", "1,1,2\n0,1,3\n", "holds 1, 2, 3; a mask has 1 inside"),
        ("tree --groups 2 --mask", "1,1,1\n1,1,1\n", "give one"),
        ("fused --choose bic --mask", "1,1,1\n1,1,1\n", "under --penalty fused with --mask"),
        ("l1 --mask", "1,1,1\n1,1,1\n", "it goes with fused, tree"),
    ],
)
def test_a_wrong_mask_or_graph_is_refused(study, refused, flags, text, said):
    Path("s.csv").write_text(text)
    assert said in refused(f"path data.csv --penalty {flags} s.csv")
