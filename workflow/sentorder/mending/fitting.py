"""How far to trust an author, from documents as they were written and with one unit moved."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from sentorder.mending.moves import Evidence
from sentorder.mending.settings import Belief

Spoilt = tuple[Evidence, tuple[int, int]]  # with the move that mends it


def fit_belief(sound: Sequence[Evidence], spoilt: Sequence[Spoilt], false_alarms: float) -> Belief:
    """Weigh the models by likelihood. Then trust enough to doubt only that share of sound texts."""
    cases = [(evidence, 0) for evidence in sound]
    cases += [(e, 1 + e.moves.index(cure)) for e, cure in spoilt if cure in e.moves]
    usual = np.array([1.0, 0.4, 0.0])

    def belief(values: np.ndarray) -> Belief:
        return Belief(scorer_weight=values[0], weight=values[1], trust=values[2])

    def loss(values: np.ndarray) -> float:
        held = belief(values)
        # The pull towards the usual matters only where there are a handful of documents.
        pull = ((values - usual) ** 2).sum()
        return pull - sum(log_softmax(e.log_odds(held))[right] for e, right in cases)

    fitted = belief(minimize(loss, usual, bounds=[(0, 10), (0, 10), (-10, 10)]).x)
    doubts = [logsumexp([-99, *evidence.log_odds(fitted)[1:]]) for evidence in sound]
    trust = float(np.quantile(doubts, 1 - false_alarms, method="higher"))
    return fitted.model_copy(update={"trust": max(trust, 0.0)})
