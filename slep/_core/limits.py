"""The greatest counts that are taken. Past them a call would run for days, or fill the memory."""

from slep._ext.core import arguments

MOST_RESAMPLES = 10_000_000
MOST_SPLITS = 100_000
MOST_LAMBDAS = 100_000


def resample_count(value: object, name: str) -> int:
    """A number of half-samples or bootstrap samples."""
    return _limited(value, name, MOST_RESAMPLES)


def lambda_count(value: object, name: str) -> int:
    return _limited(value, name, MOST_LAMBDAS)


def _limited(value: object, name: str, most: int) -> int:
    if (number := arguments.scalar(value, name)) > most:
        raise ValueError(f"{name} is {number:,.15g}; the limit is {most:,}")
    return arguments.count(value, name, 1)
