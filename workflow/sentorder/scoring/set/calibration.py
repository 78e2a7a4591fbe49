"""The weights under which the set scorer's terms add up to the log probability of an order."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from sentorder.decoding.order.distribution import marginals

LONGEST_FITTED = 12
MOST_FITTED = 500


@dataclass(frozen=True)
class Calibration:
    # A sentence is in n - 1 pairs, whose errors are far from independent. So the weight of
    # precedence is precedence + precedence_by_length / n.
    precedence: float = 0.0
    precedence_by_length: float = 1.0
    step: float = 0.5

    def terms(self, precedence: np.ndarray, steps: np.ndarray) -> dict[str, np.ndarray]:
        weight = self.precedence + self.precedence_by_length / max(len(precedence), 1)
        adjacency = self.step * steps[:-1, :-1]
        np.fill_diagonal(adjacency, 0)
        return {
            "precedence": precedence,
            "precedence_weight": np.array(weight, np.float32),
            "adjacency": adjacency,
            "first": self.step * steps[-1, :-1],
            "last": self.step * steps[:-1, -1],
        }

    @classmethod
    def fit(cls, logits: Sequence[tuple[np.ndarray, np.ndarray]]) -> "Calibration":
        """Maximise the likelihood of documents that are numbered in their gold order."""
        from scipy.optimize import minimize  # slow to import, and scoring has no use for it

        short = [pair for pair in logits if len(pair[0]) <= LONGEST_FITTED][:MOST_FITTED]
        if not short:
            return cls()

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            total, gradient = 0.0, np.zeros(3)
            for precedence, steps in short:
                n = len(precedence)
                scaled = (weights[0] + weights[1] / n) * precedence, weights[2] * steps
                value, by_precedence, by_step = order_loss(*scaled)
                slope = (by_precedence * precedence).sum()
                total += value
                gradient += slope, slope / n, (by_step * steps).sum()
            return total / len(short), gradient / len(short)

        bounds = [(0, 5), (0, 20), (0, 5)]
        return cls(*minimize(loss, astuple(cls()), jac=True, bounds=bounds).x.tolist())


def order_loss(precedence: np.ndarray, steps: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return -log P of the order 0, 1, ... and its gradients. A pair counts for half its logit."""
    n = len(precedence)
    before, step = -precedence.astype(float) / 2, -steps.astype(float)
    free_energy, befores, followers, _ = marginals(before, step)
    gold_before, gold_step = np.triu(np.ones((n, n)), 1), np.roll(np.eye(n + 1), 1, axis=1)
    loss = (before * gold_before).sum() + (step * gold_step).sum() - free_energy
    return loss, (befores - gold_before) / 2, followers - gold_step
