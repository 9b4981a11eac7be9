import pytest
from recorded import all_cases

from slep.testing import Outcome, verify


@pytest.mark.parametrize("case", all_cases(), ids=str)
def test_recorded_case(case):
    verdict = verify(case)
    assert verdict.outcome is Outcome.SAME, str(verdict)
