"""Rank the markers of PLINK files by their effects on the traits in a table.

The table has one row a sample: its ID (or FID and IID, as for PLINK), and traits, where an empty
cell, NA or -9 is missing. It may be a .psam or .fam file. Sex and parents are no traits. A .csv or
.mat has every marker that passed the filters, the best first.

examples:
  slep associate mice traits.csv --traits weight length --out markers.csv --plot genome.png
  slep associate mice.bed traits.txt --model stm --covariates sex age --report mice.html

models:
  lasso      each trait by itself
  multitask  the traits share their markers
  stm        they share them, in a tree of markers in linkage
  graph      correlated traits have like effects
  two-graph  so have markers in linkage
  tree       traits share markers along a tree of their correlations
  lmm-lasso  lasso, corrected for relatedness and population structure
  tgslmm     tree, with that correction
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from slep.cli import flags
from slep.cli.terminal import count, working

OPERANDS = "PLINK TABLE"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("plink", metavar="PLINK", help="the .bed file, or its path less the ending")
    parser.add_argument("phenotypes", metavar="TABLE", help="CSV, TSV, xlsx, or parted by spaces")
    columns = parser.add_argument_group("columns")
    flags.add_names(columns, "--traits", "(default: all that have no other role)")
    flags.add_names(columns, "--covariates", "adjusted for, and never penalised")
    flags.add_names(columns, "--id", "that of IDs, or those of family and individual")
    columns.add_argument(
        "--missing",
        type=float,
        default=-9,
        metavar="CODE",
        help="the number that marks a missing value, or nan for none (default: -9)",
    )
    columns.add_argument(
        "--zero",
        choices=("missing", "count"),
        help="what 0 means in a trait of 0, 1 and 2: PLINK's missing status, or a count",
    )
    add = parser.add_argument_group("model").add_argument
    add("--model", default="lmm-lasso", help="one of those above (default: lmm-lasso)")
    add(
        "--markers",
        type=int,
        default=100,
        metavar="N",
        help="about how many to find (100; at most 1e7)",
    )
    add("--ratio", type=float, metavar="R", help="instead, lambda over lambda_max (1e-6 to 1)")
    add("--min-maf", type=float, default=0.01, metavar="F", help="drop rarer markers (0.01)")
    add("--max-missing", type=float, default=0.1, metavar="F", help="drop those missing more (0.1)")
    add(
        "--standardize",
        action=BooleanOptionalAction,
        help="penalise markers as if of unit variance (default: yes, except in two-graph)",
    )
    add("--shared-delta", action="store_true", help="one heritability for all traits, as published")
    add("--no-reml", dest="reml", action="store_false", help="the plain likelihood, as published")
    add("--tol", type=float, default=1e-6, help="the relative duality gap (1e-6)")
    flags.add_outputs(parser)
    flags.add_layout(parser)


def run(arguments: Namespace) -> None:
    import numpy as np

    from slep.cli.phenotypes import read_phenotypes
    from slep.cli.results import Outputs, Result, drawing
    from slep.genetics import associate

    outputs = Outputs(arguments, [arguments.phenotypes])
    ids, traits, values, covariates = read_phenotypes(arguments)
    with working(arguments.model):
        found = associate(
            arguments.plink,
            ids,
            traits,
            values,
            arguments.model,
            ratio=arguments.ratio,
            n_markers=arguments.markers,
            min_maf=arguments.min_maf,
            max_missing=arguments.max_missing,
            covariates=covariates,
            standardize=arguments.standardize,
            shared_delta=arguments.shared_delta,
            reml=arguments.reml,
            tol=arguments.tol,
            progress=False,
        )
    table, size = found.columns(), np.count_nonzero(found.score)
    table["position"] = np.array(["" if np.isnan(p) else int(p) for p in table["position"]], object)
    kept = {name: getattr(found, name) for name in ("score", "effects", "traits", "ratio")}
    places = {
        name: found.columns()[name] for name in ("marker", "chromosome", "position", "allele")
    }
    if found.null:
        kept |= {"heritability": found.null.heritability, "at_limit": found.null.at_limit}
    caption = "The length of each marker's standardised effects, along the genome."
    outputs.deliver(
        Result(
            f"Association ({arguments.model}) on {arguments.plink}",
            _facts(found, len(ids), arguments),
            chosen={name: column[:size] for name, column in table.items()},
            table=lambda: table,
            variables=lambda: places | kept,
            figures={caption: drawing("manhattan", found)},
        )
    )


def _facts(found: Any, rows: int, arguments: Namespace) -> dict[str, Any]:
    from slep.files.messages import listed

    used, incomplete = len(found.samples), rows - len(found.samples) - found.unmatched
    facts = {
        "samples": f"{used:,} used; {found.unmatched:,} lack genotypes, and {incomplete:,} lack "
        "all traits or a covariate",
        "markers": f"{len(found):,} kept, {found.filtered:,} filtered out",
        "traits": listed(found.traits),
        "lambda": f"{found.ratio:.3g} of lambda_max, "
        f"{count(int((found.score != 0).sum()), 'marker')} with an effect",
        "converged": "yes, within --tol of the optimum" if found.converged else "NO",
    }
    if arguments.covariates:
        facts["covariates"] = listed(arguments.covariates)
    if found.null:
        facts["heritability"] = found.null.describe(found.traits)
    return facts
