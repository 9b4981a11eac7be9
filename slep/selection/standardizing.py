"""Whether to standardise the columns when the user has not said."""

from typing import Any

from slep._core.matrices import as_matrix
from slep._core.samples import is_task_list
from slep._core.types import Array, MatrixLike, PerSample
from slep.selection.protocols import PathSolver, PenaltyLike
from slep.selection.rows import is_operator, take_rows
from slep.solve import Path


def suits_standardizing(A: MatrixLike, penalty: object) -> bool:
    """False if the penalty compares the coefficients of features, or A gives only products."""
    if getattr(penalty, "ties_features", False):
        return False
    return not (is_operator(A) and as_matrix(A).opaque)


def standardizing_as_suits(
    solver: PathSolver,
    A: MatrixLike,
    y: PerSample,
    penalty: PenaltyLike,
    lambdas: Array,
    **options: Any,
) -> Path:
    """The solver's path. A penalty that a function makes can be judged only once it is made."""
    if callable(penalty):
        rows = options["rows"]
        penalty = penalty(*(_taken(part, rows, is_task_list(A)) for part in (A, y)))
    options["standardize"] = suits_standardizing(A, penalty)
    return solver(A, y, penalty, lambdas, **options)


def _taken(values: Any, rows: Any, has_tasks: bool) -> Any:
    return list(map(take_rows, values, rows)) if has_tasks else take_rows(values, rows)
