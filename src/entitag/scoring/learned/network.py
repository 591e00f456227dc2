"""A small neural network that corrects given log-odds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from entitag.arrays import Bools, Floats
from entitag.storable import storable

HIDDEN = 64
BATCH = 512
TAGS_PER_STEP, FEWEST_STEPS, MOST_STEPS = 12, 200, 3000
LEARNING_RATE = 0.01
LEAST_SPREAD = 0.1  # a feature that hardly varies in training must not decide a new case
# The weight penalty against the summed loss, over the cube root of the number of tags. With few tags, the
# given log-odds stand.
PENALTY = 100
# A candidate that is no tag is sampled with this many times its given probability, and at least this often.
SAMPLING, LEAST_SAMPLING = 12, 0.03


@storable("network")
@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units over standardised features."""

    centre: Floats
    spread: Floats
    hidden: Floats
    output: Floats

    @classmethod
    def fit(cls, features: Floats, log_odds: Floats, targets: Bools, usable: Bools, seed: int) -> "Network":
        """Minimise the log loss of the usable rows with Adam. Easy negatives are sampled, and weighted up."""
        rng = np.random.default_rng(seed)
        least = max(LEAST_SAMPLING, min(1, 10 * BATCH / (len(targets) + 1)))
        chance = np.where(targets, 1, np.clip(SAMPLING * expit(log_odds), least, 1))
        sample = np.flatnonzero(usable & (rng.random(len(chance)) < chance))
        weights = (1 / chance[sample]).astype(np.float32)
        features, log_odds, targets = features[sample], log_odds[sample].astype(np.float32), targets[sample]

        n_inputs = features.shape[1] + 1
        values = np.zeros((n_inputs + 1, HIDDEN), np.float32)
        values[:-1] = rng.normal(size=(n_inputs, HIDDEN)) * (0.5 / n_inputs) ** 0.5
        if not len(sample):
            return cls(
                np.zeros(n_inputs - 1, np.float32), np.ones(n_inputs - 1, np.float32), values[:-1], values[-1]
            )
        network = cls(
            features.mean(axis=0), features.std(axis=0) + np.float32(LEAST_SPREAD), values[:-1], values[-1]
        )
        inputs, size = network._inputs(features), min(BATCH, len(sample))
        n_steps = int(np.clip(targets.sum() // TAGS_PER_STEP, FEWEST_STEPS, MOST_STEPS))
        order = np.concatenate(
            [rng.permutation(len(sample)) for _ in range(n_steps * size // len(sample) + 1)]
        )
        penalty = PENALTY / (1 + int(targets.sum())) ** (1 / 3) / len(sample)
        gradient, momentum, scale = np.zeros((3, *values.shape), np.float32)
        for step, batch in enumerate(order[: n_steps * size].reshape(n_steps, size), 1):
            taken = inputs.take(batch, axis=0)
            units = np.maximum(taken @ network.hidden, 0)
            errors = (
                (expit(log_odds[batch] + units @ network.output) - targets[batch]) * weights[batch] / size
            )
            gradient[-1] = errors @ units
            taken *= errors[:, None]
            gradient[:-1] = (taken.T @ (units > 0).astype(np.float32)) * network.output
            gradient += penalty * values
            momentum += 0.1 * (gradient - momentum)
            scale += 0.01 * (gradient**2 - scale)
            rate = LEARNING_RATE * min(step / 20, 1) * (1 - step / n_steps)
            values -= rate * momentum / (np.sqrt(scale / (1 - 0.99**step)) + 1e-8)
        values[np.abs(values) < 1e-12] = 0  # denormal numbers are very slow
        return network

    def __call__(self, features: Floats) -> Floats:
        """What to add to each candidate's log-odds."""
        result = np.empty(len(features), np.float32)
        for start in range(0, len(features), BATCH):  # few enough rows to stay in the processor's cache
            units = self._inputs(features[start : start + BATCH]) @ self.hidden
            result[start : start + BATCH] = np.maximum(units, 0) @ self.output
        return result

    def _inputs(self, features: Floats) -> Floats:
        inputs = np.ones((len(features), len(self.hidden)), np.float32)
        np.clip((features - self.centre) / self.spread, -6, 6, out=inputs[:, :-1])
        return inputs
