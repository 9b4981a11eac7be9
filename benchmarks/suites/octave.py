"""Calls from Octave against the same calls from Python, and a kernel's short way against the long.

Octave must be installed with its development files.
"""

import shutil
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

# As harness.least_time: the least of several batches, each of at least 20 ms.
TIMER = """
load in.mat; {call}; tic; {call}; batch = ceil(0.02 / toc); seconds = Inf;
for repeat = 1:{repeats}
    tic; for k = 1:batch, {call}; end; seconds = min(seconds, toc / batch);
end
save -v6 out.mat x seconds
"""


def time_in_octave(call, variables, expected, repeats):
    """The seconds of a statement, which must leave the expected value in x."""
    code = addpath(MATLAB_COMPAT, gateway_folder()) + TIMER.format(call=call, repeats=repeats)
    with tempfile.TemporaryDirectory() as folder:
        scipy.io.savemat(Path(folder, "in.mat"), variables)
        # A copy of the private folder lets a statement call the packed form by its name.
        shutil.copytree(MATLAB_COMPAT / "private", folder, dirs_exist_ok=True)
        command = ["octave-cli", "--quiet", "--norc", "--no-history", "--eval", code]
        subprocess.run(command, cwd=folder, check=True)
        result = scipy.io.loadmat(Path(folder, "out.mat"))
    np.testing.assert_allclose(result["x"], expected, rtol=1e-9, atol=1e-12)
    return result["seconds"].item()


def lasso(settings, shape, density, iterations, allowance):
    rng, (m, n) = settings.rng(), settings.shape(*shape)
    if density < 1:
        A = scipy.sparse.random(
            m, n, density, "csc", random_state=rng, data_rvs=rng.standard_normal
        )
    else:
        A = np.asfortranarray(correlated_design(rng, m, n, settings.correlation))
    y = with_noise(rng, A @ (rng.standard_normal((n, 1)) * (np.arange(n) % 100 == 0)[:, None]))
    opts = {"rFlag": 1.0, "init": 2.0, "tFlag": 5.0, "maxIter": float(iterations)}
    solve = partial(slep.LeastR, A, y, 0.1, opts)
    call, variables = "[x, funVal] = LeastR(A, y, 0.1, opts)", {"A": A, "y": y, "opts": opts}
    python = least_time(solve, settings.repeats)
    octave = time_in_octave(call, variables, solve().x, settings.repeats)
    note = f"{(octave - python) * 1e3:.2f} ms more"
    return Comparison("Python", python, octave, round(python / allowance(python), 2), note)


def tiny_flsa(settings):
    v, z0 = settings.rng().standard_normal((5, 1)), np.zeros((4, 1))
    x = slep.flsa(v, z0, 0.1, 0.2, 5, 100, 1e-10, 1, 6).x
    rest = "v, z0, 0.1, 0.2, 5, 100, 1e-10, 1, 6)"
    packed, direct = (
        time_in_octave(f"[x, z, infor] = {start}{rest}", {"v": v, "z0": z0}, x, settings.repeats)
        for start in ("call_packed('flsa', 3, ", "flsa(")
    )
    return Comparison("the packed form", packed, direct, 3)


def long_eplb(settings):
    """A kernel that costs so little an entry that copying its result shows."""
    v = settings.rng().standard_normal((settings.shape(1_000_000, 1)[0], 1))
    project = partial(slep.eplb, v, len(v), 10, 0)
    octave = time_in_octave("x = eplb(v, numel(v), 10, 0)", {"v": v}, project().x, settings.repeats)
    return Comparison("Python", least_time(project, settings.repeats), octave)


def workloads(settings):
    solve = partial(lasso, settings)
    yield "LeastR, dense 500 x 20,000", partial(solve, (500, 20_000), 1, 200, lambda t: 1.15 * t)
    yield (
        "LeastR, sparse 10,000 x 50,000",
        partial(solve, (10_000, 50_000), 0.005, 200, lambda t: 1.15 * t),
    )
    yield "LeastR, 137 x 115", partial(solve, (137, 115), 1, 40, lambda t: t + 0.5e-3)
    yield "flsa, 5 entries", partial(tiny_flsa, settings)
    yield "eplb, 1,000,000 entries", partial(long_eplb, settings)
