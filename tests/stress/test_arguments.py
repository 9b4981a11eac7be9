"""A valid call with up to three arguments spoilt gives finite numbers, or names an argument."""

import inspect
import re
from operator import attrgetter

import numpy as np
import pytest
from calls import CALLS, call
from hypothesis import given
from hypothesis import strategies as st
from spoilers import SPOILERS, numbers_in, places, spoil

import slep
from slep._core.names import TOOLBOX

LEFT_OUT = {"sll_opts"}  # it hands fields on unread
choices = st.integers(0, 10_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("calls")


def check_message(error, name, function, arguments):
    """It names a file or an argument. Of two that disagree, it may name the unspoilt one."""
    if isinstance(error, OSError):
        assert error.filename
        return
    names = {"opts"} | {key for _, key in places(arguments) if isinstance(key, str)}
    public = attrgetter(name)(slep)
    methods = [public.value, public.prox] if name.startswith("penalties.") else []
    for each in (function, public, *methods):
        names |= {parameter.rstrip("_") for parameter in inspect.signature(each).parameters}
    assert re.search(rf"(?<![\w'])({'|'.join(names)})_?\b", str(error))


def test_every_toolbox_function_has_a_valid_call():
    assert set(TOOLBOX) <= set(CALLS)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", sorted(set(CALLS) - LEFT_OUT))
@given(choices, st.lists(st.tuples(choices, st.sampled_from(SPOILERS)), min_size=1, max_size=3))
def test_spoilt_arguments_give_finite_numbers_or_an_error(name, folder, case, changes):
    function, arguments = CALLS[name][case % len(CALLS[name])](folder)
    for place, how in changes:
        found = places(arguments)
        container, key = found[place % len(found)]
        container[key] = spoil(container[key], how)
    # A port from MATLAB may pass anything, so the toolbox always explains itself.
    errors = (ValueError, OSError) if name in TOOLBOX else (ValueError, TypeError)
    try:
        numbers = numbers_in(call(function, arguments))
    except errors as error:
        check_message(error, name, function, arguments)
        return
    # A group of weight 0 makes that threshold infinite.
    assert (numbers >= 0 if name == "computeLambda2Max" else np.isfinite(numbers)).all()


def test_a_number_beyond_doubles_is_refused_by_name():
    with pytest.raises(ValueError, match="z is too large"):
        slep.LeastR([[1]], [1], 10**400)


def test_too_many_columns_are_refused_before_any_file_is_read():
    with pytest.raises(ValueError, match=r"opts\.n is 2147483648"):
        slep.LeastR_seq(1, fileName="absent", fileNum=2, m=2, n=2**31)
