"""What a release has pickled opens whole, and answers as it did."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from stored.answers import answers

STORED = {
    f"{file.stem}: {name}": pair
    for file in sorted(Path(__file__).parent.glob("*.pickle"))
    for name, pair in pickle.loads(file.read_bytes()).items()
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", STORED)
def test_a_stored_object_opens_and_answers_as_it_did(name):
    data, wanted = STORED[name]
    thing = pickle.loads(data)
    found = answers(pickle.loads(pickle.dumps(thing)))
    assert repr(thing)
    assert wanted
    assert wanted.keys() - found.keys() == set()
    for part, value in wanted.items():
        if np.asarray(value).dtype.kind == "f":
            np.testing.assert_allclose(found[part], value, rtol=1e-9, atol=1e-12, err_msg=part)
        else:
            np.testing.assert_array_equal(found[part], value, err_msg=part)
