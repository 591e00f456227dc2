"""Logistic regression over named features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from entitag._util.arrays import Bools, Floats
from entitag.algorithms.feature_table import FeatureTable
from entitag.storable import Shape, model_part

#: A function from the rows' log-odds to the summed loss and its gradient.
Loss = Callable[[Floats], tuple[float, Floats]]

LEAST_SPREAD = 0.1  # differences that are mere rounding must not be blown up into a signal
BIAS_PENALTY = 1e-3  # only keeps the bias finite where all targets are equal


def log_loss(targets: Bools, offsets: Floats | float = 0, weights: Floats | float = 1) -> Loss:
    """Return the weighted log loss of these targets, as a function of log-odds added to the offsets."""

    def loss(log_odds: Floats) -> tuple[float, Floats]:
        total = log_odds + offsets
        losses = np.logaddexp(0, total) - total * targets
        return float((weights * losses).sum()), weights * (expit(total) - targets)

    return loss


@model_part("logistic")
@dataclass(frozen=True)
class Logistic:
    """A logistic regression, whose log-odds are a weighted sum of named features."""

    features: Annotated[list[str], Shape("features")]
    weights: Annotated[Floats, Shape("features")]
    bias: float

    @classmethod
    def fit(
        cls, table: FeatureTable, loss: Loss, penalty: float, bias_penalty: float = BIAS_PENALTY
    ) -> Logistic:
        """Minimise the loss, plus the penalty times half the squared weights of the standardised features."""
        return cls.fit_with_loss(table, loss, penalty, bias_penalty)[0]

    @classmethod
    def fit_with_loss(
        cls, table: FeatureTable, loss: Loss, penalty: float, bias_penalty: float
    ) -> tuple[Logistic, float]:
        """Fit as `fit` does, and also return the penalised loss at the minimum."""
        inputs = np.ones((len(table.values), len(table.names) + 1), order="F")
        values = inputs[:, :-1]
        values[:] = table.values
        centre, spread = values.mean(axis=0), np.array([column.std() for column in values.T]) + LEAST_SPREAD
        values -= centre
        values /= spread
        penalties = np.append(np.full(len(centre), penalty), bias_penalty)

        def penalised(parameters: Floats) -> tuple[float, Floats]:
            total, slopes = loss(inputs @ parameters)
            return total + penalties @ parameters**2 / 2, slopes @ inputs + penalties * parameters

        best = minimize(penalised, np.zeros(len(penalties)), jac=True, method="L-BFGS-B", tol=1e-7)
        weights = best.x[:-1] / spread
        return cls(table.names, weights, float(best.x[-1] - weights @ centre)), float(best.fun)

    def __call__(self, table: FeatureTable) -> Floats:
        """Return each row's log-odds."""
        return table.columns(self.features) @ self.weights + self.bias
