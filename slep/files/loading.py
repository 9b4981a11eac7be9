"""From a file of any format to a matrix, its responses and their names."""

from collections.abc import Iterable
from typing import Any

from slep._core.drafts import FilePath
from slep._core.types import ArrayLike
from slep.files import formats, from_tables, from_variables
from slep.files.data import Columns, Data, Response, allows_missing, as_list
from slep.files.messages import refusal


def load(
    path: FilePath,
    response: Columns | None = None,
    *,
    features: Columns | None = None,
    ignore: Columns = (),
    weights: str | None = None,
    labels: bool = False,
    extra: Iterable[str] = (),
    on_missing: str = "error",
    categorical: Columns = (),
    **layout: Any,
) -> Data:
    """Read a data set from a table, or from the matrices of a .mat, NumPy or LIBSVM file.

    A column is given by its name, in any letter case, or by its number from 1.

    Args:
        response: Columns of a table; or a variable, or columns of the matrix. By default y, and
            for no response ().
        features: Columns of a table, where "first:last" is a range; by default all that have no
            other role and do not name the samples. Or a variable, by default A or X.
        ignore: Columns of a table to leave out.
        weights: A column or variable of sample weights.
        labels: Whether a table's response may be words, which name classes or statuses.
        extra: Further variables, or columns as text, to put in Data.extra.
        on_missing: With "drop" or "impute", a missing cell of a feature or a response is NaN, or
            None among classes. Nothing is dropped or filled in here.
        categorical: Features whose values are codes of categories, such as 1, 2 and 3.
        layout: header, separator, decimal, encoding, sheet and transpose, as in read_table.

    Raises:
        ValueError: If a cell is missing or is no number, with its row and column.
        OSError: If the file cannot be read.
    """
    wanted = None if response is None else as_list(response)
    chosen = [] if features is None else as_list(features)
    coded = as_list(categorical)
    table, chosen = formats.table_in(path, chosen, layout)
    if table is not None:
        return from_tables.data_in(
            table,
            wanted,
            chosen,
            as_list(ignore),
            labels,
            list(extra),
            weights=weights,
            on_missing=on_missing,
            categorical=coded,
        )
    if as_list(ignore) or len(chosen) > 1:
        raise refusal(f"{path} is not a table", "name one variable in $features, without $ignore")
    others = [*extra, *filter(None, [weights])]
    data = from_variables.data_in(
        path, wanted, chosen, others, allows_missing(on_missing), bool(layout.get("transpose"))
    )
    if coded:
        from_variables.code_categories(data, coded, str(path))
    data.weights = (
        from_variables.as_response(data.extra[weights], f"{weights} in {path}", None)
        if weights
        else None
    )
    return data


def load_response(
    path: FilePath,
    response: Columns | None = None,
    *,
    sample_ids: ArrayLike | None = None,
    labels: bool = False,
    on_missing: str = "error",
    **layout: Any,
) -> tuple[Response, list[str]]:
    """y and its names, from a file of its own. By default y is called y, or is all there is.

    If sample_ids are given and the file has IDs too, y comes in the order of sample_ids.
    """
    wanted = [] if response is None else as_list(response)
    missing = allows_missing(on_missing)
    if formats.is_table(path) and not from_variables.has_all(path, wanted or ["y"]):
        return from_tables.response_in(
            formats.read_table(path, **layout), wanted, sample_ids, labels, missing
        )
    return from_variables.response_in(path, wanted, missing)
