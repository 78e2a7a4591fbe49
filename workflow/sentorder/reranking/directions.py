"""Score which way round two adjacent units go, by a logistic regression on a frozen ALBERT.

ALBERT was pretrained to tell two consecutive passages from the same two swapped. It reads both at
once, so it has evidence that the scorer and a causal language model lack.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from sentorder.corpora.documents import Document
from sentorder.models.hub import fetch_model
from sentorder.models.int8.albert import Albert
from sentorder.support.progress import track_progress

L2_PENALTY = 30.0  # chosen on dev, for about a thousand pairs or more
HEAD_DECIMALS = 5  # the head is stored as text, in the model's card


def direction_features(encoder: Albert, first: str, second: str) -> np.ndarray:
    """Return the difference between the pooled states of a pair and of its reverse."""
    forward, backward = encoder.pooled_states([(first, second), (second, first)])
    return forward - backward


@dataclass(frozen=True)
class DirectionScorer:
    """The frozen encoder, and the weights of the logistic regression."""

    encoder: Albert
    head: np.ndarray

    @classmethod
    def load(cls, source: str, head: Sequence[float], precision: str) -> "DirectionScorer":
        """Load the encoder from a folder, or a hub name with an optional `@revision`."""
        return cls(Albert(fetch_model(source), precision), np.array(head))

    def score_orders(
        self, units: Sequence[str], orders: Sequence[list[int]], cache: dict | None = None
    ) -> np.ndarray:
        """Return for each order the log probability that its links all point the right way.

        Links that all the orders have are left out, since they favor none of them.
        """
        cache = {} if cache is None else cache
        links_by_order = [list(pairwise(order)) for order in orders]
        shared = set.intersection(*map(set, links_by_order))
        scores = {}
        for link in set(chain(*links_by_order)) - shared:
            first, second = (units[unit] for unit in link)
            key = (self.encoder, first, second)
            if key not in cache:
                cache[key] = direction_features(self.encoder, first, second) @ self.head
                cache[self.encoder, second, first] = -cache[key]
            scores[link] = log_expit(cache[key])
        return np.array([sum(scores.get(link, 0.0) for link in links) for links in links_by_order])


def train_direction_head(encoder: Albert, documents: Sequence[Document]) -> list[float]:
    """Return the weights of the logistic regression, fitted on one adjacent pair per document."""
    rng = random.Random(0)
    pairs = [rng.choice(list(pairwise(document.sentences))) for document in documents]
    pending = (direction_features(encoder, *pair) for pair in pairs)
    features = np.array(list(track_progress(pending, "Encoding", len(pairs), "pairs")), float)

    def loss_and_gradient(head: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = features @ head  # every pair is the right way round
        loss = L2_PENALTY * head @ head - log_expit(log_odds).sum()
        return loss, 2 * L2_PENALTY * head - expit(-log_odds) @ features

    solution = minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B")
    return solution.x.round(HEAD_DECIMALS).tolist()
