"""associate on several files, with the filters of quality, and the steps that it reports."""

from pathlib import Path

import numpy as np
import pandas
import pytest
from bed_reader import open_bed, to_bed

from slep import jobs
from slep._ext import tuning
from slep.cli import main


@pytest.fixture
def chromosomes(cohort):
    """The mice as chr1.* and chr2.*. Sample 003 lacks half its calls; rs1 has no heterozygote."""
    with open_bed("mice.bed") as bed:
        counts, properties = bed.read(), bed.properties
    counts[3, ::2], counts[:, 1] = np.nan, 2 * (np.arange(80) % 2)
    to_bed("mice.bed", counts, properties)
    for name, part in ("chr1", slice(20)), ("chr2", slice(20, 40)):
        own = {key: v[part] if len(v) == 40 else v for key, v in properties.items()}
        to_bed(f"{name}.bed", counts[:, part], own)


@pytest.mark.parametrize("files", ["chr1.bed chr2.bed", "chr*"])
def test_one_file_per_chromosome_gives_the_same_table(files, chromosomes, command):
    command("associate mice traits.csv --out whole.csv")
    command(f"associate {files} traits.csv --out parts.csv")
    assert Path("parts.csv").read_text() == Path("whole.csv").read_text()


def test_the_filters_drop_samples_and_markers_and_say_so(chromosomes, cohort, command):
    flags = "--min-hwe 1e-6 --max-sample-missing 0.2 --heterozygosity-sd 4"
    printed = command(f"associate mice traits.csv {flags} --out filtered.csv")
    assert "79 used; 0 lack genotypes, and 0 lack all traits or a covariate; 1 filtered" in printed
    assert "39 kept, 1 filtered out" in printed
    cohort[cohort.ID != "003"].to_csv("fewer.csv", index=False)
    command("associate mice fewer.csv --min-hwe 1e-6 --out fewer.out.csv")
    pandas.testing.assert_frame_equal(*map(pandas.read_csv, ["filtered.csv", "fewer.out.csv"]))


def test_a_vcf_is_refused_with_the_command_that_converts_it(cohort, capsys):
    Path("mice.vcf").touch()
    assert main(["associate", "mice.vcf", "traits.csv"]) == 1
    assert f"plink2 --vcf {Path('mice.vcf').absolute()} " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("model", "tasks"), [("lmm-lasso", {"kinship", "eigenvectors"}), ("stm", {"linkage"})]
)
def test_a_job_hears_of_the_long_steps(model, tasks, cohort, monkeypatch, rng):
    with open_bed("mice.bed") as bed:
        to_bed("wide.bed", rng.integers(3, size=(80, 1600)).astype(float), {"iid": bed.iid})
    monkeypatch.setattr(tuning, "BLOCK_ENTRIES", 1000)
    monkeypatch.setattr(tuning, "POLLED_ENTRIES", 1000)
    monkeypatch.setattr("slep.genetics.relatedness.BRIEF_SAMPLES", 0)
    heard = []
    jobs.run(jobs.AssociationJob("wide", "traits.csv", model=model), heard.append)
    assert {step.task for step in heard} >= tasks | {"counting alleles"}
