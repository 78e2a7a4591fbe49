"""A judge's weights, by the likelihood of the right order in each of many short lists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

# The precision of each weight's prior, with every trait scaled to a variance of 1.
RIDGE = 6000.0
STEPS = 60


class Lesson(NamedTuple):
    kind: str  # of text
    scores: np.ndarray
    fluency: np.ndarray
    traits: np.ndarray  # a row an order
    right: int


def taught(lessons: Sequence[Lesson], start: np.ndarray | None = None) -> np.ndarray:
    """The judge learns only what the scorer, the fluency and any earlier judge leave unexplained.

    Each kind has a weight of its own for the scorer, which is too sure of text that it has seen.
    """
    sizes = [len(lesson.scores) for lesson in lessons]
    firsts = np.cumsum([0, *sizes[:-1]])
    right = firsts + [lesson.right for lesson in lessons]
    traits = np.empty((sum(sizes), lessons[0].traits.shape[1]), np.float32)
    for lesson, rows in zip(lessons, np.split(traits, firsts[1:]), strict=True):
        rows[:] = lesson.traits - lesson.traits.mean(0, np.float32)
    start = np.zeros(traits.shape[1], np.float32) if start is None else start
    offsets = traits @ start
    scales = np.sqrt(np.einsum("ij,ij->j", traits, traits) / len(traits) * RIDGE).clip(1e-3)
    traits /= scales
    _, kinds = np.unique([lesson.kind for lesson in lessons], return_inverse=True)
    known = np.zeros((len(traits), kinds.max() + 2))
    known[:, -1] = np.concatenate([each.fluency - each.fluency.mean() for each in lessons])
    scores = np.concatenate([each.scores - each.scores.mean() for each in lessons])
    known[range(len(known)), kinds.repeat(sizes)] = scores
    # Columns of like length make for few steps.
    known /= np.linalg.norm(known, axis=0).clip(1) / 10

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, others = np.split(values, [traits.shape[1]])
        odds = offsets + traits @ weights.astype(np.float32) + known @ others
        odds -= np.logaddexp.reduceat(odds, firsts).repeat(sizes)
        errors = np.exp(odds)
        errors[right] -= 1
        slopes = np.concatenate([errors.astype(np.float32) @ traits + weights, errors @ known])
        return weights @ weights / 2 - odds[right].sum(), slopes

    first = np.zeros(traits.shape[1] + known.shape[1])
    found = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    return (start + found.x[: traits.shape[1]] / scales).astype(np.float32)
