"""Check the slep that this Python has installed: the demo, recorded cases, threads and a path.

It needs only what slep needs, so it runs on any platform straight after ``pip install``.
"""

import argparse
import faulthandler
import platform
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import scipy

import slep
from slep._ext import simd

LEVELS = ["baseline", "avx2", "avx512"]


def require(holds: object, fault: str) -> None:
    if not holds:
        raise SystemExit(fault)


def run_command(*arguments: str) -> None:
    from slep.cli import main

    require(main(list(arguments)) == 0, f"slep {arguments[0]} failed")


def check_clock() -> None:
    """Idle threads spin for 20 µs, so a coarser clock would keep them busy until its next tick."""
    from slep._ext.core.clock import monotonic

    steps = np.diff([monotonic() for _ in range(100_000)])
    require(steps.min() >= 0, "the clock ran backwards")
    require(((steps > 0) & (steps < 20e-6)).any(), "the clock is too coarse")
    start = monotonic()
    time.sleep(0.1)
    require(0.05 < monotonic() - start < 50, "the clock does not count seconds")


def check_threads() -> None:
    A = np.random.default_rng(0).standard_normal((400, 3000))
    recipe, fits = slep.LeastR.recipe, []
    for count in (1, 2, 4):
        with mock.patch("slep.toolbox.engine.inputs.thread_count", return_value=count):
            data = recipe.read(A, A[:, :9].sum(axis=1), {"rFlag": 1, "maxIter": 25}, {})
            fits.append(recipe.outputs(data, 0.1)["x"])
        require(data.design.pool.started == count - 1, f"{count} threads did not start")
        require(np.array_equal(fits[-1], fits[0]), f"{count} threads changed the result")
    print("1, 2 and 4 threads give the same bits")


def check_certified() -> None:
    """The toolbox alone would leave half the compiled modules unloaded."""
    A, y, _ = slep.datasets.breast_cancer()
    penalty = slep.penalties.Group(np.arange(30) % 10)
    fits = slep.path(A, y, penalty, loss="logistic", standardize=True, unpenalized=[0, 1])
    require(fits.converged.all(), "a certified path did not converge")
    print(f"{len(fits)} certified fits converged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--expect", choices=LEVELS, help="the level of SIMD that slep must choose")
    parser.add_argument("--force", choices=LEVELS, help="check this level alone")
    options = parser.parse_args()
    faulthandler.dump_traceback_later(900, exit=True)  # ends a hang in compiled code
    require(options.expect in (None, simd.LEVEL), f"slep chose {simd.LEVEL}, not {options.expect}")
    level = options.force or simd.LEVEL
    # This is why the compiled modules are imported late: they load the loops from this folder.
    simd.__path__[:] = [str(Path(simd.__file__).with_name(level))]
    print(
        f"{platform.system()} {platform.machine()}, {level}: Python {platform.python_version()}, "
        f"NumPy {np.__version__}, SciPy {scipy.__version__}"
    )
    if not options.force:
        run_command("demo")
        check_clock()
    cases = sorted(Path(slep.__file__).with_name("reference_data").glob("*.mat"))
    require(cases, f"{slep.__file__} has no recorded cases beside it; install a wheel")
    run_command("verify", *map(str, cases))
    check_threads()
    check_certified()
    loaded = Path(str(sys.modules["slep._ext.simd.vectors"].__file__)).parent.name
    require(loaded == level, f"the loops of {loaded} ran in place of those of {level}")
    if not options.force:
        sys.stdout.flush()
        for lower in LEVELS[: LEVELS.index(level)]:
            subprocess.run([sys.executable, __file__, "--force", lower], check=True)


if __name__ == "__main__":
    main()
