"""Choose lambda by cross-validation, and give the model fitted there.

A .csv has that model's coefficients. A .mat has them as x and c, with the scores and the path.

examples:
  slep cv data.csv --response diagnosis --report cv.html
  slep cv data.xlsx --response y --penalty group --groups groups.csv --rule one-se --out x.csv
"""

from argparse import ArgumentParser, Namespace

from slep.cli import flags

OPERANDS = "DATA"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser, n_lambdas=100, min_ratio="0.01, and on until the score turns")
    add = flags.add_resampling(parser).add_argument
    add("--folds", type=int, default=10, metavar="K", help="(default: 10)")
    add(
        "--scoring",
        metavar="SCORE",
        help="mse (default), rmse, mae or r2; for the logistic loss log_loss (default), deviance, "
        "brier, error, accuracy, balanced_accuracy or auc",
    )
    add(
        "--rule",
        choices=("best", "one-se"),
        default="best",
        help="the best score (default), or the sparsest model within one standard error of it",
    )
    flags.add_outputs(parser)
    flags.add_layout(parser)


def run(arguments: Namespace) -> None:
    from slep.cli.model import Model, at, convergence
    from slep.cli.results import coefficient_columns, drawing
    from slep.selection import cross_validate

    model = Model(arguments)
    cv = cross_validate(**model.resampling(), cv=arguments.folds, scoring=arguments.scoring)
    i = cv.best_index if arguments.rule == "best" else cv.one_se_index
    fit, fits = cv.path[i], cv.path
    other = {"one-se lambda": cv.one_se} if arguments.rule == "best" else {"best lambda": cv.best}
    facts = {
        "chosen lambda": at(fit, fits),
        f"held-out {cv.scoring}": f"{cv.mean[i]:.5g}, with a standard error of "
        f"{cv.standard_error[i]:.2g} over {len(cv.scores)} folds",
        **{name: at(rival, fits) for name, rival in other.items()},
        "converged": convergence(fits),
    }
    kept = ("best_lambda", "one_se_lambda", "scores", "standard_error", "scoring")
    variables = {"x": fit.coef, "c": fit.intercept, "lambda": fit.lam, "mean_score": cv.mean}
    variables |= {name: getattr(cv, name) for name in kept}
    result = model.result(
        "Cross-validation",
        facts,
        chosen=model.chosen(fit),
        table=lambda: coefficient_columns(model.names, fit.coef, model.headers(fit), fit.intercept),
        variables=lambda: variables | model.path_variables(fits),
        figures={
            "The held-out score, within one standard error.": drawing("cross_validation", cv),
            **model.path_figure(fits),
        },
    )
    model.outputs.deliver(result)
