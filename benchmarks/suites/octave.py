"""Calls from Octave against the same calls from Python, and tiny calls against Octave's own sum.

Octave must be installed with its development files.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison, least_time
from slep.bridge.folders import MATLAB_COMPAT, addpath
from slep.bridge.octave import gateway_folder

# As harness.least_time: the least of several batches of at least 20 ms. The statements take turns.
TIMER = """
{call}; tic; {call}; batch = ceil(0.02 / toc);
tic; for k = 1:batch, {call}; end; seconds({index}) = min(seconds({index}), toc / batch);
"""


def times_in_octave(calls, variables, expected, repeats, setup=""):
    """The seconds of each statement. They must leave the expected value in x."""
    timers = "".join(TIMER.format(call=call, index=i + 1) for i, call in enumerate(calls))
    code = (
        f"{addpath(gateway_folder(), MATLAB_COMPAT)} load in.mat; seconds = Inf(1, {len(calls)});"
        f"{setup} for repeat = 1:{repeats} {timers} end; save -v6 out.mat x seconds"
    )
    with tempfile.TemporaryDirectory() as folder:
        scipy.io.savemat(Path(folder, "in.mat"), variables)
        command = ["octave-cli", "--quiet", "--norc", "--no-history", "--eval", code]
        subprocess.run(command, cwd=folder, check=True)
        result = scipy.io.loadmat(Path(folder, "out.mat"), simplify_cells=True)
    if isinstance(result["x"], dict):  # of sll_opts
        result["x"], expected = result["x"]["tol"], expected["tol"]
    np.testing.assert_allclose(result["x"], np.squeeze(expected), rtol=1e-9, atol=1e-12)
    return np.ravel(result["seconds"])


def regression(settings, shape, density):
    rng, (m, n) = settings.rng(), settings.shape(*shape)
    if density < 1:
        A = scipy.sparse.random(
            m, n, density, "csc", random_state=rng, data_rvs=rng.standard_normal
        )
    else:
        A = np.asfortranarray(correlated_design(rng, m, n, settings.correlation))
    x = rng.standard_normal((n, 1)) * (np.arange(n) % 100 == 0)[:, None]
    return A, with_noise(rng, A @ x)


def lasso(settings, shape, density, iterations, allowance):
    A, y = regression(settings, shape, density)
    opts = {"rFlag": 1.0, "init": 2.0, "tFlag": 5.0, "maxIter": float(iterations)}
    solve = partial(slep.LeastR, A, y, 0.1, opts)
    call, variables = "[x, funVal] = LeastR(A, y, 0.1, opts)", {"A": A, "y": y, "opts": opts}
    python = least_time(solve, settings.repeats)
    (octave,) = times_in_octave([call], variables, solve().x, settings.repeats)
    note = f"{(octave - python) * 1e3:.2f} ms more"
    return Comparison("Python", python, octave, round(python / allowance(python), 2), note)


def tiny(settings, outputs, name, arguments, sums):
    """The baseline is so many calls of sum on a vector of 6 entries, in the same loop."""
    variables = {f"a{i}": argument for i, argument in enumerate(arguments)}
    result = getattr(slep, name)(*arguments)
    calls = ["s = sum(v)", f"{outputs} = {name}({', '.join(variables)})"]
    variables["v"] = np.ones((6, 1))
    expected = result[0] if isinstance(result, tuple) else result
    one_sum, ours = times_in_octave(calls, variables, expected, 4 * settings.repeats)
    return Comparison(f"{sums:g} sums", sums * one_sum, ours, 1, f"{ours / one_sum:.1f} sums")


def tiny_calls(settings):
    v = settings.rng().standard_normal((6, 1))
    V, tree = v.reshape(3, 2), np.array([[1.0, 4], [3, 6], [1, 1]])
    windows, members = np.array([[0.0, 2], [2, 5], [1, 1]]), np.arange(6.0)
    opts = {"rFlag": 1.0, "init": 2.0, "tFlag": 5.0, "maxIter": 40.0}
    yield "x", "eplb", (v, 6.0, 1.0, 0.0), 3.5
    yield "x", "eppMatrix", (V, 3.0, 2.0, 0.1, 2.0), 3.5
    yield "x", "altra", (v, 6.0, tree, 2.0), 3.5
    yield "[x, t]", "ep21R", (V, v[:3], 3.0, 2.0), 3.5
    for outputs in ("x", "[x, z, infor]"):
        yield outputs, "flsa", (v, 0 * v[1:], 0.1, 0.2, 6.0, 100.0, 1e-10, 1.0, 6.0), 3.5
    yield "x", "overlapping", (v, 6.0, 2.0, 0.1, 0.1, windows, members, v, 9.0, 2.0, 0.0), 3.5
    yield "x", "sll_opts", (opts,), 14
    yield "x", "initFactor", (1.0, v, v, 0.1, "LeastR", 0.0, 1.0), 6


def long_eplb(settings, start):
    """A kernel that costs so little per entry that copying its result shows."""
    v = settings.rng().standard_normal((settings.shape(1_000_000, 1)[0], 1))
    project = partial(slep.eplb, v, len(v), 10, 0)
    call = f"x = {start}v, numel(v), 10, 0)"
    (octave,) = times_in_octave([call], {"v": v}, project().x, settings.repeats)
    return Comparison("Python", least_time(project, settings.repeats), octave)


def certified(settings, shape, density, name):
    """slep_path, slep_cv or slep_predict with their defaults. The times include the struct."""
    A, y = regression(settings, shape, density)
    y, given = y.ravel(), {"penalty": slep.penalties.L1(), "standardize": True}
    setup, call = "", f"x = {name}(A, y).B(:, 1)"
    if name == "slep_predict":
        setup, call = "fit = slep_path(A, y);", "x = slep_predict(fit, A, 'Index', 1)"
        solve = partial(slep.path(A, y, **given)[-1].predict, A)
        expected = solve()
    elif name == "slep_cv":
        call = "x = slep_cv(A, y, 'Seed', 0).B(:, 1)"
        solve = partial(slep.cross_validate, A, y, random_state=0, **given)
        expected = solve().path[-1].coef
    else:
        solve = partial(slep.path, A, y, **given)
        expected = solve()[-1].coef
    python = least_time(solve, settings.repeats)
    variables = {"A": A, "y": y}
    (octave,) = times_in_octave([call], variables, expected, settings.repeats, setup)
    return Comparison("Python", python, octave, note=f"{(octave - python) * 1e3:.2f} ms more")


def workloads(settings):
    solve = partial(lasso, settings)
    yield "LeastR, dense 500 x 20,000", partial(solve, (500, 20_000), 1, 200, lambda t: 1.15 * t)
    yield (
        "LeastR, sparse 10,000 x 50,000",
        partial(solve, (10_000, 50_000), 0.005, 200, lambda t: 1.15 * t),
    )
    yield "LeastR, 137 x 115", partial(solve, (137, 115), 1, 40, lambda t: t + 0.5e-3)
    for outputs, name, *rest in tiny_calls(settings):
        yield f"{outputs} = {name}, tiny", partial(tiny, settings, outputs, name, *rest)
    yield "eplb, 1,000,000 entries", partial(long_eplb, settings, "eplb(")
    yield "the same through its .m file", partial(long_eplb, settings, "slep_m_file('eplb', ")
    for name in "slep_path", "slep_cv", "slep_predict":
        for label, shape, density in (
            ("100 x 30", (100, 30), 1),
            ("dense 500 x 20,000", (500, 20_000), 1),
            ("sparse 1,000 x 10,000", (1000, 10_000), 0.01),
        ):
            yield f"{name}, {label}", partial(certified, settings, shape, density, name)
