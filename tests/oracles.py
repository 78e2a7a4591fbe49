"""The ordering objective written straight from its definition, to check decoders by brute force."""

from itertools import combinations, pairwise, permutations

import numpy as np

TERMS = ("precedence", "adjacency", "first", "last")


def order_score(order, precedence=None, adjacency=None, first=None, last=None):
    """Return the score of one order under the terms of `best_order`."""
    total = 0.0
    if precedence is not None:
        total += sum(precedence[i, j] for i, j in combinations(order, 2))
    if adjacency is not None:
        total += sum(adjacency[i, j] for i, j in pairwise(order))
    if first is not None:
        total += first[order[0]]
    if last is not None:
        total += last[order[-1]]
    return total


def all_order_scores(terms):
    """Return a dict from every permutation of the units to its score."""
    size = len(next(iter(terms.values())))
    return {order: order_score(order, **terms) for order in permutations(range(size))}


def random_terms(rng, size, names=None, forbidden_share=0.0, integers=False):
    """Return random weights for the terms in `names`, or for a random nonempty set of terms.

    Each weight is -inf with probability `forbidden_share`. `integers` draws small whole numbers,
    which produces many ties.
    """
    if not names:
        names = [name for name in TERMS if rng.random() < 0.6]
    if not names:
        names = ["adjacency"]
    terms = {}
    for name in names:
        shape = (size, size) if name in ("precedence", "adjacency") else (size,)
        weights = rng.integers(-2, 3, shape).astype(float) if integers else rng.normal(size=shape)
        terms[name] = np.where(rng.random(shape) < forbidden_share, -np.inf, weights)
    return terms
