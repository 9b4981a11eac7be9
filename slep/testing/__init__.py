"""Regression tests that compare slep with a MATLAB recording of your own SLEP.

Make the recording with slep_record in MATLAB or Octave. Nothing here needs pytest, but it fits in:

    @pytest.mark.parametrize("case", read_cases("calls.mat"), ids=str)
    def test_slep_answers_as_my_slep_did(case):
        assert_verified(case)
"""

from slep.testing.cases import Case, read_cases
from slep.testing.comparison import assert_matches
from slep.testing.port import assert_same_calls
from slep.testing.reports import Report, verify_file
from slep.testing.verdicts import Outcome, Verdict, assert_verified, verify

__all__ = [
    "Case",
    "Outcome",
    "Report",
    "Verdict",
    "assert_matches",
    "assert_same_calls",
    "assert_verified",
    "read_cases",
    "verify",
    "verify_file",
]
