"""The workbench's start, and its longest freeze while it loads 100 MB or cross-validates.

Each workload is a new process with an offscreen window, so it pays for every first import. A freeze
is the time between two ticks of a 5 ms timer. It ends once the values or the figure are drawn.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import hdf5storage
import numpy as np
import scipy.io
from sklearn.datasets import dump_svmlight_file

from benchmarks.harness import Comparison
from benchmarks.suites.files import write_csv, write_frame

START_LIMIT, FREEZE_LIMIT = 2, 0.2
# It runs the command itself, with a timer that takes the steps in turn whenever the window is idle.
PROBE = """
import sys, time
from PySide6.QtCore import QTimer
from slep.workbench import window

class Probed(window.Window):
    def show(self):
        self.resize(1280, 690)
        super().show()
        self.ticks, self.timer = [], QTimer(interval=5, timeout=self.tick)
        self.timer.start()

    def tick(self):
        self.ticks.append(time.time())
        if len(self.ticks) > 3 and not (self.chores.is_busy or self.fits.is_busy):
            exec(steps.pop(0))

    def finish(self):
        assert self.banner.isHidden(), self.banner.text.text()
        print(self.ticks[0] - began, max(b - a for a, b in zip(self.ticks[2:], self.ticks[3:])))
        self.session.runs.clear()
        self.close()

began, path, *steps = float(sys.argv[1]), *sys.argv[2:], *["pass"] * 20, "self.finish()"
window.Window, sys.argv[1:] = Probed, ["workbench"]
import slep.__main__
"""
OPEN, RUN, SOLVER = "self.files.open([path])", "self.run()", "self.setup.solver.click()"


def probe(path, steps):
    """The seconds from the start of Python to the first tick, and the longest freeze."""
    command = [sys.executable, "-c", PROBE, str(time.time()), str(path), *steps]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
    assert done.stdout, done.stderr
    return list(map(float, done.stdout.split()))


def start(settings):
    seconds = median(probe("", [])[0] for _ in range(settings.repeats))
    return Comparison("the limit", START_LIMIT, seconds, 1, "median")


def freeze(settings, shape, name, write, steps):
    A = settings.rng().standard_normal(settings.shape(*shape))
    y = np.sign(A[:, :10].sum(axis=1) + settings.rng().permutation(A[:, 0]))
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder) / name, A, y)
        freezes = [probe(path, steps)[1] for _ in range(settings.repeats)]
        note = f"{path.stat().st_size / 1e6:.0f} MB; median, and at most {max(freezes):.2f} s"
    return Comparison("the limit", FREEZE_LIMIT, median(freezes), 1, note)


def write_mat(path, A, y, **options):
    scipy.io.savemat(path, {"A": A, "y": y}, **options)


def write_hdf5(path, A, y):
    hdf5storage.savemat(str(path), {"A": A, "y": y}, store_python_metadata=False)


def workloads(settings):
    yield "start", partial(start, settings)
    for title, *case in [
        ("load CSV, tall", (105_000, 100), "a.csv", write_csv, [OPEN]),
        ("load CSV, 5,000,000 rows", (5_000_000, 1), "a.csv", write_csv, [OPEN]),
        ("load CSV, 100,000 columns", (105, 100_000), "a.csv", write_csv, [OPEN]),
        ("load .mat v6", (125, 100_000), "a.mat", write_mat, [OPEN]),
        ("load .mat v7", (12_500, 1000), "a.mat", partial(write_mat, do_compression=True), [OPEN]),
        ("load .mat v7.3", (12_500, 1000), "a.mat", write_hdf5, [OPEN]),
        ("load Parquet", (100_000, 100), "a.pq", partial(write_frame, "to_parquet"), [OPEN]),
        (
            "load LIBSVM",
            (45_000, 100),
            "a.svm",
            lambda p, A, y: dump_svmlight_file(A, y, str(p)),
            [OPEN],
        ),
        (
            "load workbook",
            (77_000, 100),
            "a.xlsx",
            partial(write_frame, "to_excel", index=False),
            [OPEN],
        ),
        ("cross-validate a CSV", (500, 2000), "a.csv", write_csv, [OPEN, RUN]),
        ("cross-validate 100 MB", (250, 50_000), "a.mat", write_mat, [OPEN, RUN]),
        ("cross-validate LogisticR", (500, 2000), "a.mat", write_mat, [OPEN, SOLVER, RUN]),
    ]:
        yield title, partial(freeze, settings, *case)
