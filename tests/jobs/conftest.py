import numpy as np
import pytest

from slep.files import Data, write_csv


@pytest.fixture
def data(tmp_path, monkeypatch, rng):
    """y follows a and d. The same numbers are in data.csv of the working folder."""
    monkeypatch.chdir(tmp_path)
    A = rng.standard_normal((60, 6))
    y = 2 * A[:, 0] - 3 * A[:, 3] + 0.3 * rng.standard_normal(60)
    write_csv("data.csv", dict(zip("abcdefy", np.column_stack([A, y]).T, strict=True)))
    return Data(A, y, list("abcdef"), ["y"])
