"""Fit a model at many values of lambda, each with a proof of its accuracy.

The summary lists the features in the order in which they enter. A .csv has one row a lambda and
one column for each feature that enters. A .mat has X, C and lambdas.

examples:
  slep path data.csv --response y --plot path.png
  slep path data.mat --penalty group --groups 10 --out path.mat
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from slep.cli import flags

if TYPE_CHECKING:
    from slep.cli.model import Model
    from slep.solve import Path

OPERANDS = "DATA"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser, n_lambdas=100, min_ratio=0.01)
    parser.add_argument("--max-features", type=int, metavar="N", help="stop once more are in use")
    flags.add_outputs(parser)
    flags.add_layout(parser)


def run(arguments: Namespace) -> None:
    from slep.cli.model import Model, at, convergence
    from slep.solve import path

    model = Model(arguments)
    fits = path(**model.keywords, max_features=arguments.max_features)
    last = fits[int(fits.lambdas.argmin())]
    facts = {
        "lambda_max": fits.lambda_max,
        "least lambda": at(last, fits),
        "objective there": last.objective,
        "converged": convergence(fits),
    }
    result = model.result(
        "Path",
        facts,
        chosen=_by_entry(model, fits),
        table=partial(_table, model, fits),
        variables=partial(model.path_variables, fits),
        figures=model.path_figure(fits),
    )
    model.outputs.deliver(result)


def _by_entry(model: "Model", fits: "Path") -> dict[str, Any]:
    """The features by the greatest lambda that uses them, with their coefficients at the least."""
    import numpy as np

    last, entries = fits[int(fits.lambdas.argmin())], fits.sparse_coef.tocoo()
    x = last.coef.reshape(len(last.coef), -1)
    entry = np.full(len(x), -1.0)
    np.maximum.at(entry, entries.col // x.shape[1], fits.lambdas[entries.row])
    used = np.flatnonzero(entry >= 0)
    order = used[np.lexsort((-np.abs(x[used]).max(axis=1) * model.spreads(used), -entry[used]))]
    final = {f"last {name}": x[order, k] for k, name in enumerate(model.headers(last))}
    return {"feature": model.names[order], "enters at lambda": entry[order], **final}


def _table(model: "Model", fits: "Path") -> dict[str, Any]:
    import numpy as np

    from slep.cli.results import joined

    tails = [name.removeprefix("coefficient") for name in model.headers(fits[0])]
    columns = {"lambda": fits.lambdas, "objective": fits.objective, "converged": fits.converged}
    intercepts = fits.intercept.reshape(len(fits), -1).T
    columns |= {f"(intercept){tail}": c for tail, c in zip(tails, intercepts, strict=True)}
    used = np.unique(fits.sparse_coef.indices)
    headers = (f"{model.names[j // len(tails)]}{tails[j % len(tails)]}" for j in used)
    return joined(columns, headers, fits.sparse_coef[:, used].toarray().T)
