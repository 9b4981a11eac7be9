"""The simulation studies that are quick. `python -m benchmarks.genetics` runs them all."""

import pytest

from benchmarks.genetics import experiments


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (experiments.one_graph, {"effects": [0.8]}),
        (experiments.smoothing, {}),
    ],
)
def test_the_published_claims_hold(study, options):
    table, claims = study(**options)
    assert claims == dict.fromkeys(claims, True), table
