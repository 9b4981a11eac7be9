"""Every SLEP kernel against np.add on the same entries, and three against their peers.

The peers are the packages spams-bin and TVDCondat2013; their rows appear if they are installed.
"""

import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import scipy.sparse
from numpy.linalg import norm
from numpy.testing import assert_allclose

import slep
from benchmarks.harness import Comparison, least_time

LARGE = 1_000_000
BLOCK = 10
STEERING = (1000, 1e-10, 1, 6)

# Each family takes a vector v and a folder for files. For each kernel it yields the name, with a
# variant after a comma, the arguments, and a check of the result.


def rows_of(v):
    return v.reshape(-1, min(BLOCK, v.size))


def equals(expected):
    return lambda result: assert_allclose(result, expected, rtol=1e-9, atol=1e-12)


def first_output(result):
    return np.ravel(result[0] if isinstance(result, tuple) else result)


def removes_subgradient(v, penalty):
    """The proximal point x of a norm has ⟨v - x, x⟩ = Ω(x). A check of x = 0 would say nothing."""

    def check(result):
        x = first_output(result)
        assert x.any()
        assert_allclose((v - x) @ x, penalty(x), rtol=1e-6)

    return check


def on_boundary(v, size, radius):
    def check(result):
        assert_allclose(size(first_output(result)), radius)
        removes_subgradient(v, lambda _: result[1] * radius)(result)

    return check


def on_cones(U, bounds):
    lengths = norm(U, axis=1)
    t = np.maximum((np.maximum(lengths, bounds) + bounds) / 2, 0)
    x = U * np.minimum(t / lengths, 1)[:, None]
    return lambda result: equals(np.append(x, t))(np.append(*result))


def balls(v, folder):
    V, z = rows_of(v), 0.1 * v.size
    yield "eplb", (v, v.size, z, 0), on_boundary(v, partial(norm, ord=1), z)
    yield "epsp", (v, v.size, z, 0), on_boundary(v, np.sum, z)
    yield "ep21d", (V, *V.shape, z / 2, 0), on_boundary(v, partial(row_norms, q=2), z / 2)
    yield "ep1R", (v, v[::-1].copy(), v.size), on_cones(v[:, None], v[::-1])
    bounds, cuts = 3 * V[:, 0], np.arange(0.0, v.size + 1, V.shape[1])
    yield "ep21R", (V, bounds, *V.shape), on_cones(V, bounds)
    yield "eppVectorR", (v, bounds, cuts, v.size, len(V)), on_cones(V, bounds)


def row_norms(x, q):
    return norm(rows_of(x), q, axis=1).sum()


def groups(v, folder):
    V = rows_of(v)
    cuts, rho = np.arange(0.0, v.size + 1, V.shape[1]), np.full(len(V), 0.3)
    for q in (2, 1.5, np.inf):
        whole = removes_subgradient(v, lambda x, q=q: 0.3 * norm(x, q))
        by_rows = removes_subgradient(v, lambda x, q=q: 0.3 * row_norms(x, q))
        yield f"epp, q = {q}", (v, v.size, 0.3, q, 0), whole
        yield f"eppVector, q = {q}", (v, cuts, len(V), v.size, rho, q), by_rows
        yield f"eppMatrix, q = {q}", (V, *V.shape, 0.3, q), by_rows
    both = removes_subgradient(v, lambda x: 0.1 * norm(x, 1) + 0.3 * row_norms(x, 2))
    yield "epsgLasso", (V, *V.shape, 0.1, 0.3, 2), both


def levels_of(n):
    """The sizes of the nodes of a tree with equal blocks on each level, from the leaves up."""
    return [size for size in (1, 10, 100) if size < n] + [n] * (n <= 100)


def tree_table(n):
    nodes = [[[-1], [-1], [0.1]]]
    for size in levels_of(n)[1:]:
        firsts = np.arange(1, n + 1, size)
        nodes.append([firsts, firsts + size - 1, np.full(len(firsts), 0.1)])
    return np.asfortranarray(np.hstack(nodes))


def tree_step(v, n, tau=1.0):
    for size in levels_of(n):
        lengths = norm(v.reshape(-1, size), axis=1, keepdims=True)
        v = v.reshape(-1, size) * (1 - 0.1 * tau / np.maximum(lengths, 0.1 * tau))
    return v.ravel()


def is_tree_threshold(v, n):
    def check(tau):
        assert tree_step(v, n, tau * (1 - 1e-9)).any()
        assert not tree_step(v, n, tau * (1 + 1e-9)).any()

    return check


def trees(v, folder):
    n, (rows, k) = v.size, rows_of(v).shape
    value = sum(0.1 * norm(v.reshape(-1, size), axis=1).sum() for size in levels_of(n))
    for name, data, width, check in (
        ("altra", (v, n), n, equals(tree_step(v, n))),
        ("altra_mt", (rows_of(v), rows, k), k, equals(rows_of(tree_step(v, k)))),
        ("treeNorm", (v, n), n, equals(value)),
        ("findLambdaMax", (v, n), n, is_tree_threshold(v, n)),
        ("findLambdaMax_mt", (rows_of(v), rows, k), k, is_tree_threshold(v, k)),
    ):
        ind = tree_table(width)
        yield name, (*data, ind, ind.shape[1]), check
        yield f"general_{name}", (*data, np.arange(1.0, width + 1), ind, ind.shape[1]), check
    ind, largest = tree_table(n)[:, 1:], norm(v.reshape(-1, levels_of(n)[-1]), axis=1).max()
    yield "computeLambda2Max", (v, n, ind, ind.shape[1]), equals(largest / 0.1)


def fused(v, folder):
    def penalty(X):
        return 0.01 * np.abs(X).sum() + 0.5 * np.abs(np.diff(X)).sum()

    V = rows_of(v)
    yield "flsa", (v, 0, 0.01, 0.5, v.size, *STEERING), removes_subgradient(v, penalty)
    by_rows = removes_subgradient(v, lambda x: penalty(rows_of(x)))
    yield "tesla_proj", (V, 0, 0.01, 0.5, *V.shape, *STEERING), by_rows


def is_heap_projection(u, parents):
    def check(x):
        assert x.any()
        assert (x[1:] <= x[parents]).all()
        assert_allclose(u @ x, x @ x)

    return check


def orders(v, folder):
    n, children = v.size, np.arange(1, v.size)
    u = v + np.linspace(2, -1, n)
    for name, parents in (
        ("sequence_bottomup", children - 1),
        ("sequence_topdown", children - 1),
        ("orderTreeBinary", (children - 1) // 2),
        ("orderTreeDepth1", 0 * children),
    ):
        yield name, (u, n), is_heap_projection(u, parents)
    parents, path = (children - 1) // 3, folder / "tree.txt"
    below = [range(3 * node - 1, min(3 * node + 1, n) + 1) for node in range(1, parents[-1] + 2)]
    records = [" ".join(map(str, [j + 1, len(nodes), *nodes])) for j, nodes in enumerate(below)]
    path.write_text("\n".join(records))
    for name in ("orderTree", "orderTree_without_nonnegative"):
        yield name, (str(path), u, 1, n), is_heap_projection(u, parents)


def half_overlapping(v, size, lambda2):
    members = np.arange(0, v.size - size + 1, size // 2)[:, None] + np.arange(size)
    g, G = len(members), members.ravel().astype(float)
    w = np.asfortranarray([size * np.arange(g), size * np.arange(1, g + 1) - 1, np.ones(g)])
    check = removes_subgradient(
        v, lambda x: 0.1 * norm(x, 1) + lambda2 * norm(x[members], axis=1).sum()
    )
    return "overlapping", (v, v.size, g, 0.1, lambda2, w, G, 0, 1000, 2, 1e-8), check


def overlapping(v, folder):
    yield half_overlapping(v, min(BLOCK, v.size - 2), 0.2)


def corners(v):
    """Shapes on which a plain method is quadratic, or leaves the vector lanes idle."""
    n, V = v.size, v.reshape(-1, 4)
    check = removes_subgradient(v, lambda x: 0.5 * norm(x.reshape(V.shape), 2.5, axis=1).sum())
    yield "eppMatrix, 4 columns, q = 2.5", (V, *V.shape, 0.5, 2.5), check
    deep = np.array([np.ones(n), np.arange(1, n + 1), np.ones(n)])
    yield "treeNorm, deep", (v, n, deep, n), equals(np.sqrt(np.cumsum(v * v)).sum())
    for size, lambda2 in ((2, 0.3), (100, 3)):
        variant, arguments, check = half_overlapping(v, size, lambda2)
        yield f"{variant}, groups of {size}", arguments, check


def against_add(settings, v, name, arguments, check):
    call = partial(getattr(slep, name.partition(",")[0]), *arguments)
    check(call())
    ours = least_time(call, settings.repeats)
    theirs = least_time(partial(np.add, v, v), settings.repeats)
    if v.size > 5:
        return Comparison("np.add", theirs, ours, note=f"{1e9 * ours / v.size:.2g} ns an entry")
    if isinstance(arguments[0], str):
        return Comparison("np.add", theirs, ours, note="reads a file")
    return Comparison("np.add", theirs, ours, target=0.1)


def against_peer(settings, peer, theirs, ours, target):
    assert_allclose(first_output(ours()), first_output(theirs()), atol=1e-8)
    times = [least_time(call, settings.repeats) for call in (theirs, ours)]
    return Comparison(peer, *times, target=target)


def eplb_against_spams(settings, v, share):
    import spams

    z = share * norm(v, 1)
    theirs = partial(spams.sparseProject, v[:, None], thrs=z, mode=1, pos=False, numThreads=1)
    return against_peer(settings, "SPAMS", theirs, partial(slep.eplb, v, v.size, z, 0), 2)


def altra_against_spams(settings, v):
    """SPAMS lists the nodes depth first, and under a root, which here has weight 0."""
    import spams

    n, ind = v.size, tree_table(v.size)
    sizes = np.r_[n, np.tile(np.r_[100, np.tile([10] + 10 * [1], 10)], n // 100)]
    nodes, is_leaf = np.arange(len(sizes)), sizes == 1
    parents = np.zeros_like(nodes)
    for size, above in ((10, 100), (1, 10)):
        parents[sizes == size] = np.maximum.accumulate(nodes * (sizes == above))[sizes == size]
    edges = (np.ones(len(nodes) - 1, bool), (nodes[1:], parents[1:]))
    tree = {
        "eta_g": np.minimum(nodes, 1.0),
        "groups": scipy.sparse.csc_matrix(edges, shape=2 * nodes.shape),
        "own_variables": (np.cumsum(is_leaf) - is_leaf).astype(np.int32),
        "N_own_variables": is_leaf.astype(np.int32),
    }
    theirs = partial(
        spams.proximalTree, v[:, None], tree, False, lambda1=0.1, regul="tree-l2", numThreads=1
    )
    return against_peer(settings, "SPAMS", theirs, partial(slep.altra, v, n, ind, ind.shape[1]), 10)


def flsa_against_condat(settings, v, weight):
    from TVDCondat2013 import tvd_2013

    ours = partial(slep.flsa, v, 0, 0, weight, v.size, *STEERING)
    return against_peer(settings, "TVDCondat2013", partial(tvd_2013, v, weight), ours, 1)


def peers(settings, v):
    if find_spec("spams"):
        yield "peer: altra", partial(altra_against_spams, settings, v)
        for share in (0.001, 0.1, 0.9):
            name = f"peer: eplb, radius {share} of the norm"
            yield name, partial(eplb_against_spams, settings, v, share)
    if find_spec("TVDCondat2013"):
        steps = np.repeat(v[: v.size // 100], 100)
        signals = {"noise": v, "noisy steps": 3 * steps + v, "random walk": v.cumsum()}
        for signal, data in signals.items():
            for weight in (0.1, 1, 10, 100):
                name = f"peer: flsa, {signal}, lambda2 = {weight}"
                yield name, partial(flsa_against_condat, settings, data, weight)


def workloads(settings):
    large = settings.rng().standard_normal(100 * max(round(LARGE * settings.columns / 100), 2))
    small = 1 + large[:5]
    yield from peers(settings, large)
    for name, *rest in corners(large):
        yield f"corner: {name}", partial(against_add, settings, large, name, *rest)
    with tempfile.TemporaryDirectory() as folder:
        for label, v in (("small", small), ("large", large)):
            for family in (balls, groups, trees, fused, orders, overlapping):
                for name, arguments, check in family(v, Path(folder)):
                    measure = partial(against_add, settings, v, name, arguments, check)
                    yield f"{label}: {name}", measure
