"""How far to trust an author, from documents as they were written and with one unit moved."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sentorder.mending.moves import Evidence
from sentorder.mending.settings import Belief

Spoilt = tuple[Evidence, tuple[int, int]]  # with the move that mends it
# The chances are true of a draft in which this share of the passages have a unit out of place.
SPOILT_SHARE = 0.1
# Dev data that is small or easy would let the faintest doubt through.
LOWEST_THRESHOLD = 0.25
USUAL = {"scorer_weight": 1.0, "weight": 0.4, "judge_weight": 0.0, "trust": 2.0}


def fit_belief(
    sound: Sequence[Evidence], spoilt: Sequence[Spoilt], alarms: float, judged: bool
) -> Belief:
    """Fit the chances by likelihood, and then the threshold for so many false alarms.

    With `judged`, the belief is for what the language model has read. The rest raises no alarm.
    """
    total = len(sound) + len(spoilt)
    cases = [(evidence, 0, (1 - SPOILT_SHARE) * total / len(sound)) for evidence in sound]
    # Where the cure is not listed, every remark would be wrong, as on a sound text.
    cases += [
        (e, 1 + e.moves.index(cure) if cure in e.moves else 0, SPOILT_SHARE * total / len(spoilt))
        for e, cure in spoilt
    ]
    cases = [case for case in cases if case[0].is_judged == judged]
    usual = np.array([*USUAL.values()])

    def belief(values: np.ndarray) -> Belief:
        return Belief(**dict(zip(USUAL, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        held = belief(values)
        # The pull towards the usual matters only where there are a handful of documents.
        pull = ((values - usual) ** 2).sum() / 4
        return pull - sum(count * log_softmax(e.log_odds(held))[right] for e, right, count in cases)

    fitted = belief(minimize(loss, usual, bounds=[(0, 10)] * 3 + [(-10, 10)]).x)
    doubts = sorted((e.doubt(fitted) * (e.is_judged == judged) for e in sound), reverse=True)
    # Fresh text of this size is expected to pass the k-th highest doubt k times.
    threshold = doubts[min(max(int(alarms), 1), len(doubts)) - 1]
    return fitted.model_copy(update={"threshold": max(threshold, LOWEST_THRESHOLD)})
