"""Find the features that random halves of the samples agree on.

A .csv has every feature's scores, the best first. A .mat also has the frequencies at each lambda.

examples:
  slep stability data.csv --response y --false-positives 1 --out stable.csv
  slep stability data.mat --runs 500 --threshold 0.8 --plot stability.png
"""

from argparse import ArgumentParser, Namespace

from slep.cli import flags
from slep.cli.terminal import count

OPERANDS = "DATA"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser, n_lambdas=20, min_ratio="where permuted responses begin to select")
    add = flags.add_resampling(parser).add_argument
    add("--runs", type=int, default=100, metavar="N", help="half-samples (default: 100)")
    add("--threshold", type=float, default=0.6, metavar="T", help="to be selected (default: 0.6)")
    add(
        "--score",
        choices=("max", "mean"),
        default="max",
        help="of a feature's frequencies along the path (default: max)",
    )
    add("--max-features", type=int, metavar="N", help="cut each path before more have entered")
    add("--false-positives", type=float, metavar="E", help="cut it so that at most E are expected")
    flags.add_outputs(parser)
    flags.add_layout(parser)


def run(arguments: Namespace) -> None:
    import numpy as np

    from slep._core.limits import resample_count
    from slep.cli.model import Model
    from slep.cli.results import drawing, name_variables
    from slep.selection import stability_selection

    runs = resample_count(arguments.runs, "--runs")
    model = Model(arguments)
    rule = ("threshold", "score", "max_features", "false_positives")
    found = stability_selection(
        **model.resampling(),
        n_runs=runs,
        **{name: getattr(arguments, name) for name in rule},
    )
    size = len(found.selected)
    facts = {
        "runs": f"{found.n_runs}, with {found.q:.3g} features in each on average",
        "selected": f"{count(size, 'feature')} with {found.score} frequency >= {found.threshold:g}",
    }
    if found.is_bound_informative:
        facts["false selections"] = f"at most {found.error_bound:.3g} expected"
    order = found.ranking
    table = {
        "feature": model.names[order],
        "max frequency": found.max_score[order],
        "mean frequency": found.mean_score[order],
    }
    kept = ("frequencies", "max_score", "mean_score", "lambdas", "relative", "q", "error_bound")
    variables = {name: getattr(found, name) for name in kept} | {"selected": found.selected + 1}
    caption = "How often each feature is selected. Those that reach the threshold are coloured."
    result = model.result(
        "Stability selection",
        facts,
        chosen={name: column[:size] for name, column in table.items()},
        table=lambda: table | {"selected": np.arange(len(order)) < size},
        variables=lambda: variables | name_variables(model.data),
        figures={caption: drawing("stability", found, names=model.names)},
    )
    model.outputs.deliver(result)
