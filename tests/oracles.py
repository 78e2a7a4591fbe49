"""Objectives written from their definitions, and brute force over them."""

from itertools import combinations, pairwise, permutations

import numpy as np

TERMS = ("precedence", "adjacency", "first", "last")


def order_score(order, precedence=None, adjacency=None, first=None, last=None):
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
    size = len(next(iter(terms.values())))
    return {order: order_score(order, **terms) for order in permutations(range(size))}


def random_terms(rng, size, names=None, forbidden=0.0, whole=False):
    names = names or [name for name in TERMS if rng.random() < 0.6] or ["adjacency"]
    terms = {}
    for name in names:
        shape = (size, size) if name in TERMS[:2] else (size,)
        weights = rng.integers(-2, 3, shape).astype(float) if whole else rng.normal(size=shape)
        terms[name] = np.where(rng.random(shape) < forbidden, -np.inf, weights)
    return terms
