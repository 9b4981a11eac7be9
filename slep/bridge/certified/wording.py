"""The library's errors and warnings in MATLAB's terms: its names, its sizes, and places from 1."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from slep._core.warnings import warnings_reworded


class Refusal(ValueError):
    """An error that is in MATLAB's terms already."""


# The library's arguments. Those that are plain words too are replaced only as a sentence's subject.
_SUBJECTS = {
    "along": "Along",
    "cv": "CV",
    "delta": "Delta",
    "features": "Graph",
    "fusion": "Fusion",
    "gamma": "Gamma",
    "groups": "Groups",
    "lambdas": "Lambda",
    "mask": "Mask",
    "nonnegative": "Nonnegative",
    "offset": "Offset",
    "power": "Power",
    "responses": "ResponseGraph",
    "scoring": "Scoring",
    "strata": "Strata",
    "ties": "Ties",
    "times": "Times",
    "unpenalized": "Unpenalized",
    "weights": "PenaltyWeights",
}
_WORDS = {
    'on_missing="drop" or "impute"': "'Missing', 'drop' or 'impute'",
    "leave no sample": "leaves no sample",
    ", and optionally a third of strata": "",
    "sample_weight": "'Weights'",
    "feature_fusion": "'Fusion'",
    "l1_ratio": "'L1Ratio'",
    "min_ratio": "'LambdaRatio'",
    "max_iter": "'MaxIter'",
    "n_samples=": "",
    "tol or lam": "'RelTol' or 'Lambda'",
    "lam or gamma": "'Lambda' or 'Gamma'",
    "Relaxed(penalty)": "'Relax', true",
    'criterion="ebic" with gamma=1': "'Criterion', 'ebic'",
    "tol": "'RelTol'",
    "lam": "Lambda",
    "cross_validate": "slep_cv",
    "in unpenalized": "in 'Unpenalized'",
    "an unpenalized column nor one of IDs": "an unpenalised column",
    "can fuse neither": "cannot fuse",
    "set intercept=False": "give 'Intercept', false",
    "standardize=True": "'Standardize', true",
    "with ridge=": "with 'Ridge'",
    "With offset=0": "With 'Offset', 0",
    "give strata": "give 'Strata'",
    "had no column of strata": "had no strata",
    'Fused(along="tasks")': "'fused' with 'Along', 'tasks'",
    "np.log": "log",
    "np.clip": "min and max",
    "M.maximum(M.T)": "max(M, M')",
    ", or a function of (y, prediction)": "",
    ", a splitter or splits": "",
    ", or a splitter that reads groups, such as GroupKFold": "",
    "one of the groups on both": "one of the 'Subjects' on both",
    "groups; every fold": "subjects; every fold",
    "is a list of": "is a cell of",
    "be a list of them": "be a cell of them",
    "columns of coef": "columns of B",
    "True or False": "true or false",
    "or True": "or true",
    "or False": "or false",
}
# The classes that the library's messages speak of, and their names in 'Penalty'.
CLASSES = {
    "L1": "lasso",
    "Group": "group",
    "SparseGroup": "sparse-group",
    "Tree": "tree",
    "Overlapping": "overlapping",
    "LatentGroup": "latent-group",
    "Fused": "fused",
    "GraphFused": "graph",
    "ResponseTree": "response-tree",
    "TraceNorm": "trace",
    "AdaptiveL1": "adaptive",
    "MCP": "mcp",
    "SCAD": "scad",
    "Relaxed": "relaxed",
}
_SUBJECT = "|".join(_SUBJECTS)
# No phrase may begin or end inside a word.
_PHRASE = "|".join(re.sub(r"^(?=\w)|(?<=\w)$", r"\\b", re.escape(own)) for own in _WORDS)


def _from_1(numbers: str) -> str:
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), numbers)


def _argument(name: str) -> str:
    return _WORDS.get(name) or (f"'{_SUBJECTS[name]}'" if name in _SUBJECTS else name)


# Each pattern, and what makes its replacement from its groups. The first that matches is taken.
_RULES: dict[str, Callable[..., str]] = {
    r"((?<!\w)'[^']*')": str,  # a user's label stays as it is
    rf"\b({_SUBJECT})\[(\d+, \d+)\]": lambda name, at: f"{_SUBJECTS[name]}({_from_1(at)})",
    rf"\b(A|y|sample_weight|{_SUBJECT})\[(\d+)\]": lambda name, at: (
        _argument(name).strip("'") + "{" + _from_1(at) + "}"
    ),
    r"\b(task|column|index|joins|feature|response) (\d+(?:(?:, | and )\d+(?![\d,]* more))*)": (
        lambda kind, places: f"{kind} {_from_1(places)}"
    ),
    r"( \(counted from 0\)|^rows(?:\[\d+\])? and )": lambda _: "",
    r"\bhas shape \(([\d, ]*?),?\)": lambda sides: (
        "is " + (sides.replace(", ", " x ") if "," in sides else f"{sides or 1} x 1")
    ),
    rf"^({_SUBJECT})\b": _argument,
    r'\bloss="(\w+)"': "'Loss', '{}'".format,
    r'\bon_missing="(\w+)"': "'Missing', '{}'".format,
    f"({_PHRASE})": _WORDS.__getitem__,
    rf"\b({'|'.join(CLASSES)})\b(?:\(\))?": lambda name: f"'{CLASSES[name]}'",
    r'"(\w+)"': "'{}'".format,
}
_ANY = re.compile("|".join(_RULES))
# The rule of each group of that pattern.
_RULE_OF = [rule for pattern, rule in _RULES.items() for _ in range(re.compile(pattern).groups)]


def reworded(message: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        assert found.lastindex is not None
        return _RULE_OF[found.lastindex - 1](*(own for own in found.groups() if own is not None))

    return _ANY.sub(replacement, message)


@contextmanager
def in_matlab_terms() -> Iterator[None]:
    with warnings_reworded(reworded):
        try:
            yield
        except ValueError as error:
            message = str(error) if isinstance(error, Refusal) else reworded(str(error))
            raise ValueError(message) from None
