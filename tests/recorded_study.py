"""A simulated study, and what PLINK 1.9 and GEMMA answer for it.

The answers are in tests/stored/study, each with its command. With both programs installed,
`python tests/recorded_study.py` records them again. It keeps the model that is stored there.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import to_bed

import slep
from slep import genetics

FOLDER = Path(__file__).parent / "stored" / "study"
M, N, NEW = 200, 120, 24
IDS, NAMES = [f"s{i}" for i in range(M)], np.array([f"rs{j}" for j in range(N)])


def write_plink(prefix, counts, markers=slice(None), **changes):
    """Of these markers of the study. The counts are those of the first allele."""
    ids = IDS[: len(counts)]
    properties = {
        "sid": NAMES,
        "chromosome": np.repeat(["1", "2"], N // 2),
        "bp_position": 1000 * np.arange(1, N + 1),
        "allele_1": np.resize(["A", "C", "G"], N),
        "allele_2": np.resize(["G", "A", "T"], N),
    } | changes
    properties = {name: np.asarray(values)[markers] for name, values in properties.items()}
    to_bed(f"{prefix}.bed", counts[:, markers].copy(), properties | {"fid": ids, "iid": ids})


def simulated():
    """The counts of families of four, two traits, and two covariates. rs7 acts on both traits."""
    rng = np.random.RandomState(0)  # its stream never changes
    parents = (rng.rand(2, 2, M // 4, N) < rng.uniform(0.1, 0.5, N)).repeat(4, axis=2)
    counts = np.where(rng.rand(2, M, N) < 0.5, *parents).sum(axis=0).astype(float)
    W = np.column_stack([rng.normal(50, 10, M).round(), counts[:, 3] + rng.normal(size=M)]).round(3)
    y = 0.9 * counts[:, 7] + 0.1 * counts @ rng.normal(size=N) + W @ [0.05, 0.3]
    y = (y + rng.normal(size=M)).round(3)
    traits = pd.DataFrame({"y": y, "status": 1 + (y > np.quantile(y, 0.7))})
    return counts, traits, W


def new_samples(prefix):
    """With missing calls, a third of the alleles swapped, and the first five markers absent."""
    rng = np.random.RandomState(1)
    counts = np.where(rng.rand(NEW, N) < 0.1, np.nan, rng.binomial(2, 0.4, (NEW, N)))
    swapped, first, second = rng.rand(N) < 1 / 3, ["A", "C", "G"], ["G", "A", "T"]
    alleles = np.resize(first, N), np.resize(second, N)
    changes = {
        "allele_1": np.where(swapped, *alleles[::-1]),
        "allele_2": np.where(swapped, *alleles),
    }
    write_plink(prefix, np.where(swapped, 2 - counts, counts), slice(5, None), **changes)
    return counts, swapped


def recorded():
    return json.loads((FOLDER / "answers.json").read_text())


def _run(command, output, column):
    printed = subprocess.run(command.split(), check=True, capture_output=True, text=True).stdout
    version = re.search(r"(PLINK|GEMMA) \S+", printed)[0]
    answer = {"program": version, "command": command}
    if found := re.search(r"median chisq\) = ([\d.]*\d)", printed):
        answer["inflation"] = float(found[1])
    return answer | {"values": pd.read_csv(output, sep=r"\s+")[column].tolist()}


def _answers():
    counts, traits, W = simulated()
    write_plink("study", counts)
    keys = pd.DataFrame({"FID": IDS, "IID": IDS})
    keys.join(traits).to_csv("traits.txt", sep=" ", index=False)
    keys.join(pd.DataFrame(W)).to_csv("covariates.txt", sep=" ", index=False, header=False)
    np.savetxt("y.txt", traits["y"])
    np.savetxt("W.txt", np.column_stack([np.ones(M), W]))
    plink = "plink1.9 --bfile study --allow-no-sex --pheno traits.txt --adjust --pheno-name"
    gemma = "gemma -bfile study -p y.txt"
    subprocess.run(f"{gemma} -gk 2 -o K".split(), check=True, capture_output=True)
    for tail, covar, c in ("", "", ""), (", covariates", " --covar covariates.txt", " -c W.txt"):
        for test, trait in ("linear", "y"), ("logistic", "status"):
            command = f"{plink} {trait} --{test} hide-covar{covar}"
            yield test + tail, _run(command, f"plink.assoc.{test}", "P")
        command = f"{gemma}{c} -k output/K.sXX.txt -lmm 1"
        free = _run(command, "output/result.assoc.txt", "p_wald") | {"after": f"{gemma} -gk 2 -o K"}
        log = Path("output/result.log.txt").read_text()
        vg, ve = (
            float(re.search(rf" {v} estimate in the null model = (.*)", log)[1])
            for v in ("vg", "ve")
        )
        yield "mixed" + tail, free | {"delta": ve / vg}

    if not (FOLDER / "model.json").exists():
        genetics.associate("study", IDS, traits.columns, traits, covariates=W).fit.save(
            "model.json"
        )
        shutil.copy("model.json", FOLDER)
    genetics.write_weights(slep.load(FOLDER / "model.json"), FOLDER / "weights.txt")
    genetics.write_frequencies(slep.load(FOLDER / "model.json"), FOLDER / "weights.frq")
    for name in "weights.txt", "weights.frq":
        shutil.copy(FOLDER / name, name)
    new_samples("new")
    for trait, columns in ("y", ""), ("status", " 1 2 4"):
        command = f"plink1.9 --bfile new --score weights.txt{columns} header sum"
        yield (
            f"score of {trait}",
            _run(f"{command} --read-freq weights.frq", "plink.profile", "SCORESUM"),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        lines = [f" {json.dumps(name)}: {json.dumps(answer)}" for name, answer in _answers()]
    (FOLDER / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
