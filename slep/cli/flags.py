"""The flags that several subcommands share. Help must be quick, so NumPy is not imported here."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

FORMATS = ".mat, .npy, .npz, .csv, .tsv, .xlsx or LIBSVM"
PENALTIES = ("l1", "group", "sparse-group", "tree", "overlapping", "fused", "trace")
_LAYOUT = ("header", "separator", "decimal", "encoding", "sheet")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def add_names(group: Any, flag: str, text: str) -> None:
    group.add_argument(flag, nargs="+", action="extend", metavar="NAME", help=text)


def add_data(parser: ArgumentParser, nargs: str | None = None) -> Any:
    parser.add_argument("data", metavar="DATA", nargs=nargs, help=f"a file: {FORMATS}")
    group = parser.add_argument_group(
        "data", "A NAME is a variable, a column's name, its number from 1, or a range first:last."
    )
    add_names(group, "--response", "what to predict; several give a multi-task fit (default: y)")
    group.add_argument("--response-file", metavar="FILE", help="where that is, if not in DATA")
    add_names(group, "--features", "what to predict from (default: A or X, or the other columns)")
    add_names(group, "--ignore", "columns to leave out; one of sample IDs is left out unasked")
    group.add_argument("--tasks", metavar="NAME", help="a label a sample; each gets its own model")
    return group


def add_layout(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tables", "Needed only if a message asks for one.").add_argument
    add("--header", type=int, metavar="ROW", help="the row of the names, or 0 for none")
    add(
        "--separator",
        type=lambda text: _SEPARATORS.get(text, text),
        metavar="CHAR",
        help="a character, tab or space",
    )
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="CODE", help="such as cp1252 or utf-16 (default: UTF-8)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")


def add_outputs(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("outputs").add_argument
    add("--out", action="append", default=[], metavar="FILE", help=".mat, .csv or .tsv; repeatable")
    add("--plot", metavar="FILE", help="the figure, as .png, .svg or .pdf")
    add("--report", metavar="FILE", help="one self-contained .html page")
    add("--top", type=natural, default=20, metavar="N", help="features to print (default: 20)")


def add_model(parser: ArgumentParser, n_lambdas: int, min_ratio: float | str) -> Any:
    """The flags of path, cv and stability, up to those of resampling. Gives the data group.

    `min_ratio` is the default, or words that say where the path ends without one.
    """
    data = add_data(parser)
    data.add_argument("--weights", metavar="NAME", help="a weight a sample")
    add = parser.add_argument_group("model").add_argument
    add(
        "--loss",
        choices=("squares", "logistic"),
        help="(default: logistic if the response is words or has two values, else squares)",
    )
    add(
        "--penalty",
        choices=PENALTIES,
        default="l1",
        metavar="KIND",
        help=f"{', '.join(PENALTIES)} (default: l1, the lasso)",
    )
    add(
        "--groups",
        metavar="SOURCE",
        help="a table with rows of feature, group and optionally weight; a variable of DATA with "
        "a label a feature; or a number, for blocks of so many features",
    )
    add("--l1-ratio", type=float, metavar="R", help="for sparse-group (0.5) and overlapping (0)")
    add("--fusion", type=float, metavar="F", help="the weight of the jumps, for fused (default: 1)")
    add("--ridge", type=float, default=0.0, metavar="R", help="its weight, as in the elastic net")
    add(
        "--standardize",
        action=BooleanOptionalAction,
        help="penalise features as if of unit variance (default: yes, but for --penalty fused)",
    )
    add("--nonnegative", action="store_true", help="keep the coefficients at or above 0")
    add("--no-intercept", dest="intercept", action="store_false", help="fit no intercept")
    add("--tol", type=float, default=1e-6, help="the relative duality gap (default: 1e-6)")
    _add_grid(parser.add_argument_group("lambdas"), n_lambdas, min_ratio)
    return data


def _add_grid(group: Any, n_lambdas: int, min_ratio: float | str) -> None:
    add, default = group.add_argument, "(default: %(default)s)"
    add("--n-lambdas", type=int, default=n_lambdas, metavar="N", help=f"how many {default}")
    add(
        "--min-ratio",
        type=float,
        default=None if isinstance(min_ratio, str) else min_ratio,
        metavar="R",
        help=f"the least, as a share of lambda_max (default: {min_ratio})",
    )
    add("--lambdas", type=float, nargs="+", metavar="L", help="these values instead")
    add("--relative", action="store_true", help="take --lambdas as shares of lambda_max")


def add_resampling(parser: ArgumentParser) -> Any:
    group = parser.add_argument_group("resampling")
    add = group.add_argument
    add("--subjects", metavar="NAME", help="a label a sample; those that share one stay together")
    add("--balanced", action="store_true", help="weigh both classes alike")
    add("--seed", type=natural, default=0, metavar="N", help="of the random draws (default: 0)")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: one a core)")
    return group


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def layout(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _LAYOUT}
