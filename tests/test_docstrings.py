"""The examples in the docstrings of public names print what they show."""

import doctest

import pytest

import slep

WITH_EXAMPLES = [name for name in slep.__all__ if ">>>" in getattr(slep, name).__doc__]


def test_fit_has_an_example():
    assert "fit" in WITH_EXAMPLES


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_an_example_prints_what_it_shows(name):
    example = doctest.DocTestParser().get_doctest(getattr(slep, name).__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed
