import numpy as np
import pandas
import pytest
from bed_reader import to_bed

from slep.cli import main
from tests.raw_tables import clinic

NAMES = ["größe", "b", "c", "d", "e", "f"]


@pytest.fixture
def study(tmp_path, monkeypatch, rng):
    """A and y, which are also in data.csv of the working folder; y follows größe and d."""
    monkeypatch.chdir(tmp_path)
    A = rng.standard_normal((60, 6))
    y = 2 * A[:, 0] - 3 * A[:, 3] + 0.3 * rng.standard_normal(60)
    frame = pandas.DataFrame(A, columns=NAMES).assign(y=y)
    frame.to_csv("data.csv", index=False)
    return A, y, frame


@pytest.fixture
def cohort(tmp_path, monkeypatch, rng):
    """PLINK files mice.*, and a table of traits in another order; weight follows rs7."""
    monkeypatch.chdir(tmp_path)
    G, ids = rng.binomial(2, 0.4, (80, 40)), [f"{i:03}" for i in range(80)]
    properties = {"iid": ids, "fid": ids, "sid": [f"rs{j}" for j in range(40)]}
    properties |= {"chromosome": ["1"] * 20 + ["2"] * 20, "bp_position": 10**7 + np.arange(40)}
    to_bed("mice.bed", G.astype(float), properties)
    traits = {"weight": 2 * G[:, 7], "length": G[:, 7] + G[:, 30]}
    frame = pandas.DataFrame(traits) + 0.3 * rng.standard_normal((80, 2))
    frame.insert(0, "ID", ids)
    frame = frame.sample(frac=1, random_state=0)
    frame.to_csv("traits.csv", index=False)
    return frame


@pytest.fixture
def command(capsys):
    """Run a command that must succeed, and give what it printed."""

    def run(line, *more):
        status, printed = main([*line.split(), *more]), capsys.readouterr()
        assert status == 0, printed.err
        return printed.out + printed.err

    return run


@pytest.fixture
def refused(capsys):
    """Run a command that must fail in one line, and give that line."""

    def run(line, *more):
        try:
            status = main([*line.split(), *more])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        assert status in (1, 2)
        assert not printed.out
        (message,) = printed.err.splitlines()
        assert message.startswith("slep: error: ")
        return message

    return run


@pytest.fixture
def ward(tmp_path, monkeypatch, rng):
    """A table with words, and y. They are also in ward.csv of the working folder, behind IDs."""
    monkeypatch.chdir(tmp_path)
    table, y = clinic(rng)
    table["stage"] = table["stage"].map({1: "I", 2: "II", 10: "X", 99: ""}).astype(str)
    table.assign(y=y).rename("p{}".format).to_csv("ward.csv", index_label="id")
    return table, y
