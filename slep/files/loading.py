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
    """Read the features and the response from a table, or from a .mat, NumPy or LIBSVM file.

    Give a column by its name, in any letter case, or by its number, counted from 1.

    Args:
        path: The name of the file. Its ending decides the format.
        response: What to predict: one or more columns of a table. For other files, a variable or
            numbers of columns of the matrix. The default is the one called y. Give () for no
            response.
        features: For a table, its columns, where "first:last" is a range. The default is all
            columns that have no other role and do not hold IDs or remarks. For other files, the
            name of a variable (default A or X).
        ignore: Columns of a table to leave out (default none).
        weights: The column or variable that has the sample weights (default none).
        labels: Whether a table's response may be text, such as the names of classes (default
            False).
        extra: Further variables, or columns to read as text, for `Data.extra` (default none).
        on_missing: "error" (the default) refuses missing values. With "drop" or "impute" they are
            read as NaN, or as None among class labels. Nothing is dropped or imputed here; give the
            same on_missing to `slep.fit`.
        categorical: Features whose numbers are codes of categories, such as 1, 2 and 3 (default
            none). Columns of text are always categorical.
        layout: header, separator, decimal, encoding, sheet and transpose, as in `read_table`.

    Returns:
        A `Data`, whose A and y can be given to `slep.fit`.

    Raises:
        ValueError: If a cell is missing or is not a number. The message gives its row and column.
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
    """Read a response from a separate file.

    Args:
        path: The name of the file.
        response: Its columns or its variable. The default is the one called y, or else all that the
            file has.
        sample_ids: The IDs of the samples, such as `Data.sample_ids`. If the file has IDs too, the
            response is put in this order. By default the order of the file is kept.
        labels, on_missing, layout: As in `load`.

    Returns:
        The response y, and a list with the name of each of its columns.
    """
    wanted = [] if response is None else as_list(response)
    missing = allows_missing(on_missing)
    if formats.is_table(path) and not from_variables.has_all(path, wanted or ["y"]):
        return from_tables.response_in(
            formats.read_table(path, **layout), wanted, sample_ids, labels, missing
        )
    return from_variables.response_in(path, wanted, missing)
