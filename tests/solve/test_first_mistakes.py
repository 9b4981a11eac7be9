"""What a newcomer does with a table that was just read, and what slep says of it."""

import numpy as np
import pandas as pd
import pytest

import slep
from slep.penalties import L1


@pytest.mark.parametrize("name", ["Unnamed: 0", "Patient ID"])
def test_numbered_samples_are_pointed_out(rng, name):
    table = pd.DataFrame({"dose": rng.random(30), "patient": np.arange(30) % 2, name: range(30)})
    with pytest.warns(UserWarning, match=f"the column '{name}' of A looks like the IDs") as heard:
        slep.cross_validate(table, rng.random(30), L1(), cv=2, n_lambdas=1)
    assert len(heard) == 1


@pytest.mark.parametrize("loss", ["squares", "poisson"])
def test_a_response_of_text_is_referred_to_a_loss_for_classes(loss):
    with pytest.raises(ValueError, match="the text 'no'; for classes give loss="):
        slep.fit(np.eye(3), pd.Series(["no", "yes", "no"]), L1(), 0.1, loss)
