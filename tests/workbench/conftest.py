import os

import numpy as np
import pandas
import pytest
from bed_reader import to_bed
from desk import User

from slep.cli.lines import command_line
from slep.files import write_mat
from slep.workbench.window import Window

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, whose name a shell, Python and MATLAB must all quote."""
    folder = tmp_path / 'Zoë\'s $HOME "data" 100%'
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def user(qtbot, folder):
    window = Window(command_line)
    window.resize(1280, 690)
    yield (user := User(window))
    while user.dialog:
        user.dialog.reject()
    window.close()
    if user.dialog:
        user.click("Discard")
    window.deleteLater()


@pytest.fixture
def problem(rng):
    """y follows the first and the fourth of 12 features."""
    A = rng.standard_normal((50, 12))
    return A, 2 * A[:, 0] - 3 * A[:, 3] + 0.3 * rng.standard_normal(50)


@pytest.fixture
def mat(folder, problem):
    """Its y is 0 and 1, and `dose` is a quantity."""
    A, y = problem
    write_mat(path := folder / "größe $1.mat", {"A": A, "y": 1.0 * (y > 0), "dose": y})
    return path


@pytest.fixture
def names():
    return ["<b>größe</b>", "a, b", "-x", "=1+1 $\\frac{$ &c", *"efghijkl"]


@pytest.fixture
def csv(folder, problem, names):
    A, y = problem
    frame = pandas.DataFrame(A, columns=names).assign(**{"it's $y": y})
    frame.to_csv(path := folder / "<i>my & data.csv", index=False)
    return path


@pytest.fixture
def cohort(folder, rng):
    """PLINK files and a table, whose weight follows rs7."""
    G, ids = rng.binomial(2, 0.4, (80, 40)).astype(float), [f"m{i}" for i in range(80)]
    markers = {"sid": [f"rs{j}" for j in range(40)], "bp_position": 1000 * np.arange(1, 41)}
    to_bed("mice.bed", G, {"iid": ids, "fid": ids, "chromosome": ["1"] * 40, **markers})
    weight = 2 * G[:, 7] + 0.3 * rng.standard_normal(80)
    pandas.DataFrame({"id": ids, "weight": weight}).to_csv("traits.csv", index=False)
    return folder / "mice.bed", folder / "traits.csv"
