import pytest
from recorded import all_cases

import slep


@pytest.mark.parametrize("case", all_cases(), ids=str)
def test_recorded_case(case, tmp_path):
    function, arguments = getattr(slep, case.fn), case.arguments(tmp_path)
    if case.kind == "error":
        with pytest.raises(ValueError, match=r"\w"):
            function(*arguments)
    else:
        case.check(function(*arguments))
