"""Gene sets from .gmt files."""

import pytest

from slep.files import read_gmt

SETS = "\ufeffrepair\tDNA repair\tTP53\tBRCA1\tTP53\t\r\n\r\ngrowth\t\tEGFR\r\n"


def test_each_line_is_a_set(saved):
    assert read_gmt(saved(SETS, "s.gmt")) == {"repair": ["TP53", "BRCA1"], "growth": ["EGFR"]}


def test_only_features_stay_as_they_are_spelt(saved):
    assert read_gmt(saved(SETS, "s.gmt"), ["age", "Tp53"]) == {"repair": ["Tp53"]}
    with pytest.raises(ValueError, match=r"no member .* TP53.* 7157"):
        read_gmt(saved(SETS, "s.gmt"), [7157])


def test_a_file_without_descriptions_does_not_lose_its_first_members(saved):
    with pytest.raises(ValueError, match="has a feature as its description"):
        read_gmt(saved("a\tTP53\tMYC\nb\tMYC\tEGFR\n", "s.gmt"), ["TP53", "MYC", "EGFR"])
    for text in ("a\tna\tK\nb\tna\tK\n", "Na\tNa\tK\nK\tK\tK\n"):
        assert len(read_gmt(saved(text, "s.gmt"), ["Na", "K"])) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n", "line 1 .* tabs"),
        ("a\t\tx\na\t\ty\n", "line 2 repeats"),
        ("\n", "no gene set"),
        ("a\t\tx\0\0", "not text in .* save it as UTF-8"),
    ],
)
def test_a_fault_is_named(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_gmt(saved(text, "s.gmt"))
