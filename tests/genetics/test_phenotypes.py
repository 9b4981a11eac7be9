"""slep associate reads tables as PLINK does, and passes its options on."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
from bed_reader import to_bed

import slep
from slep import genetics
from slep.cli import main

IDS = [f"p{i}" for i in range(61)]
SEX = np.arange(61) % 2 + 1


@pytest.fixture(autouse=True)
def study(counts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    to_bed("study.bed", counts, {"fid": ["f"] * 61, "iid": IDS})


@pytest.fixture
def y(traits):
    return traits[:, 0].round(2)


@pytest.fixture
def status(y):
    """1 and 2, with 0 for the first seven samples and -9 for the last."""
    return np.r_[[0] * 7, 1 + (y[7:-1] > np.median(y)), -9]


def write(name, header, form, *columns):
    lines = [form.format(*row) for row in zip(IDS, *columns, strict=True)]
    Path(name).write_text("\n".join([*header, *lines, ""]), "utf-8")


def effects(table, *flags):
    assert main(["associate", "study", table, "--ratio", "0.5", "--out", "o.mat", *flags]) == 0
    return scipy.io.loadmat("o.mat")["effects"]


def expected(y, **options):
    found = genetics.associate("study", IDS, ["y"], y, ratio=0.5, **options)
    return pytest.approx(found.effects, abs=1e-6)


def refusal(capsys, table, *flags):
    assert main(["associate", "study", table, *flags]) != 0
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "header", "form"),
    [
        ("t.txt", [], "f {}\t{}"),
        ("t.txt", ["FID\tIID\ty"], "  f \t{}   {} "),
        ("t.tsv", ["FID IID\ty"], "f\t{} {}"),
        ("t.tsv", ["IID\tbody weight"], "{}\t{}"),
        ("t.txt", ["IID, y"], "{}, {}"),
        ("t.psam", ["#FID\tIID\tSID\tPAT\tMAT\tSEX\ty"], "f\t{0}\t0\t0\t{2}\t{2}\t{1}"),
        ("t.psam", ["##source=a, b", "## more", "#IID\tSEX\ty"], "{0}\t{2}\t{1}"),
        ("t.psam", [], "f {0} 0 0 {2} {1}"),
        ("t.fam", [], "f {0} dad mum {2} {1}"),
    ],
)
def test_each_layout_gives_the_one_trait(name, header, form, y):
    write(name, header, form, y, SEX)
    assert effects(name) == expected(y)


def test_an_empty_cell_is_missing_between_tabs_and_refused_between_spaces(y, capsys):
    first = ["", *y[1:]]
    write("tabs.txt", ["IID\ty\tz"], "{}\t{}\t{}", first, SEX)
    assert effects("tabs.txt", "--traits", "y") == expected(np.r_[np.nan, y[1:]])
    write("spaces.txt", ["IID y z"], "{} {} {}", first, SEX)
    assert "row 2 has too few cells" in refusal(capsys, "spaces.txt")


def test_traits_that_no_sample_has_together_stay_apart(y):
    first = np.where(SEX == 1, y, np.nan)
    cells = [f"{value}\t" if sex == 1 else f"\t{value}" for value, sex in zip(y, SEX, strict=True)]
    write("t.txt", [], "f\t{}\t{}", cells)
    assert effects("t.txt", "--traits", "3") == expected(first)


def test_a_zero_among_ones_and_twos_needs_an_answer(status, capsys):
    write("t.txt", ["IID y"], "{} {}", status)
    assert "row 2, column 2 (y) holds 0" in refusal(capsys, "t.txt")
    for flags in ("--zero", "missing"), ("--missing", "0"):
        assert effects("t.txt", *flags) == expected(np.where(status > 0, status, np.nan))
    assert effects("t.txt", "--zero", "count") == expected(status, missing=-9, zero="count")


def test_other_zeros_are_values(status):
    ill, copies = (status == 2) * 1, np.arange(61) % 3
    write("t.txt", ["IID y copies"], "{} {} {}", ill, copies)
    found = effects("t.txt", "--covariates", "copies", "--zero", "missing")
    assert found == expected(ill, covariates=copies)


def test_a_sex_of_zero_is_unknown(y):
    sex = np.r_[0, 0, SEX[2:]]
    write("t.psam", ["#IID SEX y"], "{} {} {}", sex, y)
    found = effects("t.psam", "--covariates", "SEX")
    assert found == expected(y, covariates=np.where(sex > 0, sex, np.nan))


def test_other_family_ids_are_pointed_out(y, capsys):
    write("t.txt", ["FID IID y"], "{0} {0} {1}", y)
    assert "family IDs differ for 61 of 61" in refusal(capsys, "t.txt")
    assert effects("t.txt", "--id", "IID") == expected(y)
    pairs = np.column_stack([["g"] * 3 + ["f"] * 58, IDS])
    with pytest.warns(UserWarning, match="family IDs differ for 3 of 61"):
        assert genetics.associate("study", pairs, ["y"], y, ratio=0.9).unmatched == 3


def test_a_fam_file_in_another_encoding_is_refused():
    Path("study.fam").write_bytes(Path("study.fam").read_bytes().replace(b"p7", b"\xe97"))
    with pytest.raises(ValueError, match=r"study\.fam is not text in UTF-8"):
        genetics.read_plink("study")


def test_each_heritability_is_printed_with_its_limit(imputed, capsys):
    vectors = np.linalg.svd(imputed - imputed.mean(axis=0))[0]
    write("t.txt", ["IID near far"], "{} {} {}", vectors[:, 0], vectors[:, 55])
    effects("t.txt")
    assert (
        "near 1.00 (at the upper limit), far 0.00 (at the lower limit)" in capsys.readouterr().out
    )
    assert scipy.io.loadmat("o.mat")["at_limit"].all()


def test_the_published_model_is_an_option(traits):
    write("t.txt", ["IID a b c"], "{} {} {} {}", *traits.T)
    found = effects("t.txt", "--shared-delta", "--no-reml")
    G, spreads = genetics.read_plink("study").filter(), traits.std(axis=0)
    options = {"relative": True, "standardize": True, "shared_delta": True, "reml": False}
    fit = genetics.mixed_fit(G, traits / spreads, slep.penalties.L1(), 0.5, **options)
    assert np.sort(found, axis=0) == pytest.approx(np.sort(fit.coef * spreads, axis=0), abs=1e-3)


@pytest.mark.parametrize(
    ("model", "flags", "standardize"),
    [
        ("lasso", [], True),
        ("lasso", ["--no-standardize"], False),
        ("two-graph", [], False),
        ("two-graph", ["--standardize"], True),
    ],
)
def test_markers_are_standardised_unless_a_graph_ties_them(model, flags, standardize, y):
    write("t.txt", ["IID y"], "{} {}", y)
    found, G = effects("t.txt", "--model", model, *flags), genetics.read_plink("study").filter()
    graph = genetics.GraphGuided(feature_fusion=0.3 if model == "two-graph" else 0, window=50)
    fit = slep.fit(G, y, graph(G, y), 0.5, relative=True, standardize=standardize)
    assert np.sort(found[:, 0]) == pytest.approx(np.sort(fit.coef), abs=1e-3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--markers", "1000000000000"], "n_markers is 1e+12; it must be from 1 to 10,000,000"),
        (["--ratio", "1e-300"], "ratio is 1e-300; it must be from 1e-06 to 1"),
        (["--model", "lasso", "--shared-delta"], "only lmm-lasso and tgslmm"),
    ],
)
def test_an_absurd_request_is_refused(flags, message, y, capsys):
    write("t.txt", ["IID y"], "{} {}", y)
    assert message in refusal(capsys, "t.txt", *flags)
