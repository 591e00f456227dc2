"""A small neural network that corrects given log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.special import expit

from entitag._util.arrays import Bools, Floats, Product, rowwise_product
from entitag.algorithms.feature_table import FeatureTable
from entitag.storable import Shape, model_part

UNITS = 64  # wider networks gained nothing
BATCH = 512  # few enough rows to stay in the processor's cache
# The number of epochs, and bounds on the number of steps: fewer steps underfit, and more only cost time.
EPOCHS, FEWEST_STEPS, MOST_STEPS = 12, 200, 3000
# Adam's rate rises over the first steps, while its averages settle, and then falls to zero.
LEARNING_RATE, WARM_UP_STEPS = 0.01, 20
# Adam's 1 - β₁ and 1 - β₂. The second is ten times the usual, since runs are short.
MOMENTUM_SHARE, SCALE_SHARE = 0.1, 0.01
INITIAL_VARIANCE = 0.5  # of a unit's input: small enough that no unit starts far from zero
LEAST_SPREAD = 0.1  # a feature that hardly varies in training must not decide a new case
MOST_DEVIATIONS = 6  # nor must a value far outside all that training saw
# The L2 penalty, which is divided by the cube root of the number of tags. With few tags, the network thus
# hardly changes the given log-odds.
PENALTY = 100
# Most pairs are easy negatives, which teach little. A negative is sampled at SAMPLING times its given
# probability, and at least at the rate LEAST_SAMPLING. Up to FEWEST_SAMPLED pairs, all are used.
SAMPLING, LEAST_SAMPLING, FEWEST_SAMPLED = 12, 0.03, 10 * BATCH


@model_part("network")
@dataclass(frozen=True)
class Network:
    """A network with one hidden layer of rectified linear units over named, standardised features."""

    features: Annotated[list[str], Shape("features")]
    centre: Annotated[Floats, Shape("features")]
    spread: Annotated[Floats, Shape("features")]
    weights: Annotated[Floats, Shape("features", "units")]
    biases: Annotated[Floats, Shape("units")]
    output: Annotated[Floats, Shape("units")]

    @classmethod
    def fit(
        cls,
        tables: Sequence[FeatureTable],
        log_odds: Floats,
        targets: Floats | Bools,
        weights: Floats | Bools,
        seed: int,
    ) -> Network:
        """Minimise the weighted log loss on the rows of the tables, taken in turn.

        Easy negatives are sampled, and weighted up.
        """
        rng, names = np.random.default_rng(seed), tables[0].names
        least = max(LEAST_SAMPLING, min(1, FEWEST_SAMPLED / (len(targets) + 1)))
        chance = np.where(targets == 1, 1, np.clip(SAMPLING * expit(log_odds), least, 1))
        sample = np.flatnonzero((weights > 0) & (rng.random(len(chance)) < chance))

        inputs, start = np.ones((len(sample), len(names) + 1), np.float32), 0
        values = inputs[:, :-1]
        for table in tables:
            own = slice(*sample.searchsorted([start, start + len(table.values)]))
            values[own] = table.values[sample[own] - start]
            start += len(table.values)
        centre: Floats = np.zeros(len(names), np.float32)
        spread: Floats = np.ones(len(names), np.float32)
        if len(sample):
            centre, spread = values.mean(axis=0), values.std(axis=0) + np.float32(LEAST_SPREAD)
            _standardise(values, centre, spread)
        row_weights = (weights[sample] / chance[sample]).astype(np.float32)
        parameters = _train(
            inputs, log_odds[sample].astype(np.float32), targets[sample].astype(np.float32), row_weights, rng
        )
        return cls(names, centre, spread, parameters[:-2], parameters[-2], parameters[-1])

    def __call__(self, table: FeatureTable, multiply: Product = rowwise_product) -> Floats:
        """Return the correction to add to each row's log-odds."""
        values = table.columns(self.features)
        corrections = np.empty(len(values), np.float32)
        for start in range(0, len(values), BATCH):
            inputs = values[start : start + BATCH].copy()
            _standardise(inputs, self.centre, self.spread)
            units = multiply(inputs, self.weights) + self.biases
            corrections[start : start + BATCH] = np.vecdot(np.maximum(units, 0), self.output)
        return corrections


def _standardise(values: Floats, centre: Floats, spread: Floats) -> None:
    values -= centre
    values /= spread
    values.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS, out=values)


def _train(
    inputs: Floats, log_odds: Floats, targets: Floats, row_weights: Floats, rng: np.random.Generator
) -> Floats:
    """Train with Adam, and return a row of parameters per feature, then the biases and the output weights."""
    n_inputs = inputs.shape[1]
    parameters = np.zeros((n_inputs + 1, UNITS), np.float32)
    parameters[:-1] = rng.normal(size=(n_inputs, UNITS)) * (INITIAL_VARIANCE / n_inputs) ** 0.5
    if not len(inputs):
        return parameters
    hidden, output = parameters[:-1], parameters[-1]
    n_rows, n_tags, size = len(inputs), int(targets.sum()), min(BATCH, len(inputs))
    n_steps = int(np.clip(EPOCHS * n_rows // BATCH, FEWEST_STEPS, MOST_STEPS))
    order = np.concatenate([rng.permutation(n_rows) for _ in range(n_steps * size // n_rows + 1)])
    penalty = PENALTY / (1 + n_tags) ** (1 / 3) / n_rows
    gradient, momentum, scale = np.zeros((3, *parameters.shape), np.float32)
    for step, batch in enumerate(order[: n_steps * size].reshape(n_steps, size), 1):
        taken = inputs.take(batch, axis=0)
        units = np.maximum(taken @ hidden, 0)
        errors = (expit(log_odds[batch] + units @ output) - targets[batch]) * row_weights[batch] / size
        gradient[-1] = errors @ units
        taken *= errors[:, None]
        gradient[:-1] = (taken.T @ (units > 0).astype(np.float32)) * output
        gradient += penalty * parameters
        momentum += MOMENTUM_SHARE * (gradient - momentum)
        scale += SCALE_SHARE * (gradient**2 - scale)
        rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1) * (1 - step / n_steps)
        parameters -= rate * momentum / (np.sqrt(scale / (1 - (1 - SCALE_SHARE) ** step)) + 1e-8)
    parameters[np.abs(parameters) < 1e-12] = 0  # denormal numbers are very slow
    return parameters
