"""Several files as one, the files of PLINK 2, and what is said of a VCF."""

import pickle
import shlex
from pathlib import Path

import numpy as np
import pytest
from bed_reader import to_bed
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from pgenlib import PgenWriter

from slep import genetics
from slep.genetics import call_files

IDS = [f"s{i}" for i in range(61)]
CHROMOSOMES = np.repeat(["1", "2", "10"], [20, 1, 69])


@pytest.fixture(autouse=True, params=["copied", "mapped"])
def _in_a_folder(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "mapped":
        monkeypatch.setattr(call_files, "COPIED_BYTES", 0)


def write_bed(name, counts, chosen=slice(None), ids=IDS):
    index = np.arange(90)[chosen]
    markers = {"sid": [f"rs{j}" for j in index], "chromosome": CHROMOSOMES[index]}
    alleles = {"allele_1": ["T"] * len(index), "allele_2": ["C"] * len(index)}
    properties = {"iid": ids, "bp_position": index + 1} | markers | alleles
    to_bed(f"{name}.bed", counts[: len(ids), index], properties)


def write_pgen(name, counts, chosen=slice(None)):
    index = np.arange(90)[chosen]
    with PgenWriter(f"{name}.pgen".encode(), 61, len(index), False) as writer:
        for column in counts.T[index]:
            writer.append_biallelic(np.nan_to_num(column, nan=-9).astype(np.int8))
    lines = "".join(f"{CHROMOSOMES[j]}\t{j + 1}\trs{j}\tC\tT\tAF=1\n" for j in index)
    Path(f"{name}.pvar").write_text("##source=x\n#CHROM\tPOS\tID\tREF\tALT\tINFO\n" + lines)
    Path(f"{name}.psam").write_text("#IID\tSEX\n" + "".join(f"{i}\tNA\n" for i in IDS))


def assert_same(G, expected):
    for ours in G, pickle.loads(pickle.dumps(G)):
        assert_equal(vars(ours.markers), vars(expected.markers))
        assert_array_equal(ours.samples, expected.samples)
        assert_array_equal(ours.toarray(), expected.toarray())


@pytest.fixture
def whole(counts):
    write_bed("whole", counts)
    for name in "1", "2", "10":
        write_bed(f"chr{name}", counts, np.equal(CHROMOSOMES, name))
    return genetics.read_plink("whole")


@pytest.mark.parametrize(
    "given",
    [
        "chr*",
        "chr*.bed",
        "chr*.fam",
        ["chr1.bed", "./chr1.bim", Path("chr2"), "chr10"],
        ["chr?", "*0"],
    ],
)
def test_one_file_per_chromosome_serves_as_one(given, whole):
    G = genetics.read_plink(given)
    assert_same(G, whole)
    assert_allclose(G[::2, ::-1].T @ np.arange(31), whole[::2, ::-1].T @ np.arange(31))


def test_a_name_that_looks_like_a_pattern_is_a_name_first(counts, whole):
    write_bed("chr[12]", counts)
    assert_same(genetics.read_plink("chr[12]"), whole)


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (IDS[:-1], "chr2.fam has 60 samples, but chr1.fam has 61"),
        (IDS[:3] + IDS[:2:-1], "sample 4 is '0 s60' in chr2.fam, but '0 s3' in chr1.fam"),
    ],
)
def test_files_with_other_samples_are_named(ids, message, counts, whole):
    write_bed("chr2", counts, [20], ids)
    with pytest.raises(ValueError, match=message):
        genetics.read_plink("chr*")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "give a path"),
        (7, "give a path"),
        ("part*", "no .bed or .pgen file matches"),
        (["chr1", "chr3"], r"chr3\.fam"),
    ],
)
def test_a_bad_list_of_files_is_refused(given, message, whole):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        genetics.read_plink(given)


@pytest.mark.parametrize("given", ["two", "two.pgen", "two.psam", "tw*", ["chr1", "rest"]])
def test_plink_2_files_give_the_same_genotypes(given, counts, whole):
    write_pgen("two", counts)
    write_pgen("rest", counts, slice(20, None))
    assert_same(genetics.read_plink(given, IDS[::-2]), genetics.read_plink("whole", IDS[::-2]))


def test_a_pgen_may_have_a_bim_and_a_fam(counts, whole):
    write_pgen("two", counts)
    Path("whole.bed").unlink()
    Path("two.pgen").rename("whole.pgen")
    assert_same(genetics.read_plink("whole"), whole)


@pytest.mark.parametrize(
    ("ending", "change", "message"),
    [
        (".pgen", lambda data: data[:-40], "cannot be read as a .pgen"),
        (".pgen", lambda data: b"text", "cannot be read as a .pgen"),
        (".psam", lambda text: text + b"more NA\n", "must belong together"),
        (".pvar", lambda text: text + b"1 5 more C T .\n", "must belong together"),
        (".pvar", lambda text: text.replace(b"\tALT", b""), "lacks the column ALT"),
        (".pvar", lambda text: text.replace(b"rs7\tC\tT", b"rs7 C T,G"), "'rs7'.*\n.*--pfile"),
    ],
)
def test_damaged_plink_2_files_are_named(ending, change, message, counts):
    write_pgen("two", counts)
    path = Path("two" + ending)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        genetics.read_plink("two")


def test_a_compressed_pvar_gets_the_command_that_unpacks_it(counts):
    write_pgen("two", counts)
    Path("two.pvar").rename("two.pvar.zst")
    with pytest.raises(ValueError, match="plink2 --zst-decompress"):
        genetics.read_plink("two")


@pytest.mark.parametrize("ending", ["", ".vcf.gz"])
def test_a_vcf_gets_the_command_that_converts_it(ending):
    stem = Path("it's $HOME 100% é").absolute()
    Path(f"{stem}.vcf.gz").touch()
    with pytest.raises(ValueError, match="is a VCF file") as caught:
        genetics.read_plink(stem.name + ending)
    words = shlex.split(str(caught.value).splitlines()[-1])
    assert words[:3] == ["plink2", "--vcf", f"{stem}.vcf.gz"]
    assert words[-3:] == ["--make-bed", "--out", str(stem)]
