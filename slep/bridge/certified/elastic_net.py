"""A path whose ridge falls with lambda, as in MATLAB's lasso with an Alpha below 1."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from slep._core.types import Array
from slep._ext.certified.solver import Solutions
from slep.solve.problem import Problem
from slep.solve.staged import Point, points_of, solutions_of

MOST_ROUNDS = 50


class ElasticNet(Problem):
    """At lam it has the ridge `ridge` + slope·lam."""

    def __init__(self, *arguments: Any, slope: float, ridge: float, **options: Any) -> None:
        super().__init__(*arguments, ridge=ridge or 1, **options)
        self.fixed = ridge / self.units.ridge
        self.slope = slope * self.units.lam / self.units.ridge
        margin = 1.0
        if self.unpenalised is not None:
            self._settle_lambda_max()
            margin += 1e-8
        self.lambda_max = margin * self.solver.lambda_max * self.units.lam

    def _settle_lambda_max(self) -> None:
        """The ridge acts on unpenalised columns, so with those lambda_max depends on itself."""
        for _ in range(MOST_ROUNDS):
            self._set_ridge(lam := self.solver.lambda_max)
            if math.isclose(lam, self.solver.lambda_max, rel_tol=1e-10):
                break

    def _set_ridge(self, lam: float) -> None:
        self.ridge = self.fixed + self.slope * lam
        self.solver = self._solver(self.columns)

    def _follow(
        self,
        lambdas: Array,
        tol: float,
        start: Array | None,
        most: int,
        report: Callable[[int], None] | None,
    ) -> Solutions:
        points: list[Point] = []
        for lam in lambdas:
            self._set_ridge(lam)
            found = self.solver.follow(np.array([lam]), tol, start, np.array([most], float), None)
            points += points_of(found)
            start = np.zeros((self.units.design.n, self.units.design.k))
            start[found.rows] = found.values
            if report is not None:
                report(len(points))
            if len(found.rows) > most:
                break
        self.ridge = self.fixed + self.slope * lambdas[0]  # which says that the fits had one
        return solutions_of(points)
