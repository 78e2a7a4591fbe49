"""Scale the set scorer's logits so that an order's total score is its log probability.

The total is unnormalized. base.py describes the matrices `precedence` and `steps`.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from sentorder.decoding.order.distribution import marginals

# The exact likelihood takes exponential time, so only short documents are used in the fit.
MAX_FIT_SENTENCES = 12
MAX_FIT_DOCUMENTS = 500


@dataclass(frozen=True)
class Calibration:
    """The weights of the precedence and step logits, as stored in the model card.

    A sentence is in n - 1 pairs, whose errors are far from independent. So for n sentences, the
    weight of the precedence logits is `precedence + precedence_by_length / n`.
    """

    precedence: float = 0.0
    precedence_by_length: float = 1.0
    step: float = 0.5

    def terms(self, precedence: np.ndarray, steps: np.ndarray) -> dict[str, np.ndarray]:
        """Return a document's terms. `precedence` is not scaled: its weight is a separate term."""
        precedence_weight = self.precedence + self.precedence_by_length / max(len(precedence), 1)
        adjacency = self.step * steps[:-1, :-1]
        np.fill_diagonal(adjacency, 0)
        return {
            "precedence": precedence,
            "precedence_weight": np.array(precedence_weight, np.float32),
            "adjacency": adjacency,
            "first": self.step * steps[-1, :-1],
            "last": self.step * steps[:-1, -1],
        }

    @classmethod
    def fit(cls, logits: Sequence[tuple[np.ndarray, np.ndarray]]) -> "Calibration":
        """Fit the weights by maximum likelihood, to the logits of documents in gold order.

        Only the first `MAX_FIT_DOCUMENTS` documents of at most `MAX_FIT_SENTENCES` sentences are
        used. Return the defaults if there are none.
        """
        from scipy.optimize import minimize  # slow to import, and not needed for scoring

        examples = [pair for pair in logits if len(pair[0]) <= MAX_FIT_SENTENCES]
        examples = examples[:MAX_FIT_DOCUMENTS]
        if not examples:
            return cls()

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            constant_weight, weight_by_length, step_weight = weights
            total_loss = 0.0
            gradient = np.zeros(3)
            for precedence, steps in examples:
                n = len(precedence)
                loss, precedence_gradient, step_gradient = gold_order_loss(
                    (constant_weight + weight_by_length / n) * precedence, step_weight * steps
                )
                precedence_slope = (precedence_gradient * precedence).sum()
                step_slope = (step_gradient * steps).sum()
                total_loss += loss
                gradient += (precedence_slope, precedence_slope / n, step_slope)
            return total_loss / len(examples), gradient / len(examples)

        bounds = [(0, 5), (0, 20), (0, 5)]  # of the three weights, in the order of the fields
        solution = minimize(loss_and_gradient, astuple(cls()), jac=True, bounds=bounds)
        return cls(*solution.x.tolist())


def gold_order_loss(
    precedence: np.ndarray, steps: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return -log P of the order 0, 1, 2, ..., and its gradients by `precedence` and `steps`.

    Each pair adds half of its logit to an order's score, so reversing the pair changes the
    score by the whole logit.
    """
    n = len(precedence)
    before_costs = -precedence.astype(float) / 2
    step_costs = -steps.astype(float)
    minus_log_z, before_marginals, step_marginals, _ = marginals(before_costs, step_costs)
    gold_before = np.triu(np.ones((n, n)), 1)
    gold_steps = np.roll(np.eye(n + 1), 1, axis=1)
    loss = (before_costs * gold_before).sum() + (step_costs * gold_steps).sum() - minus_log_z
    return loss, (before_marginals - gold_before) / 2, step_marginals - gold_steps
