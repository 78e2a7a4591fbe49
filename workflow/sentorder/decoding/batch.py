"""`best_order` for many documents at once, on all cores."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.best_order import finish
from sentorder.decoding.checks import deadline_of, whole_number
from sentorder.decoding.compiled import available_cores, kernel
from sentorder.decoding.order.solver import solve_compiled
from sentorder.decoding.order.terms import TermArrays, as_terms
from sentorder.decoding.result import Result
from sentorder.decoding.stopping import NEVER, in_threads, seconds_left

# Enough for a thread to spend its time in one compiled call, and not waiting for the interpreter.
LARGEST_CHUNK = 128


def best_order_batch(
    problems: Iterable[Mapping[str, ArrayLike]],
    time_limit: float | None = None,
    threads: int | None = None,
) -> list[Result]:
    """Return `best_order(**problem, time_limit=time_limit)` for each problem."""
    deadline_of(time_limit)
    workers = available_cores() if threads is None else whole_number(threads, "threads", 1)
    numbered = list(enumerate(problems))
    size = min(LARGEST_CHUNK, 1 + len(numbered) // (2 * workers))
    chunks = [numbered[start : start + size] for start in range(0, len(numbered), size)]
    tasks = [partial(solve_chunk, chunk, time_limit) for chunk in chunks]
    return [result for chunk in in_threads(tasks, workers) for result in chunk]


def solve_chunk(
    chunk: list[tuple[int, Mapping[str, ArrayLike]]],
    time_limit: float | None,
    stop: np.ndarray = NEVER,
) -> list[Result]:
    seconds_left(np.inf)  # which ends a chunk that was still waiting at Ctrl-C
    problems: list[TermArrays] = []
    results = []
    try:
        for number, problem in chunk:  # noqa: B007 (the message below reads it)
            problems.append(as_terms(**problem))
        weights = np.concatenate([term for terms in problems for term in terms], axis=None)
        sizes = np.array([len(term) for terms in problems for term in terms]).reshape(-1, 4)
        solved = solve_packed(weights, sizes, stop)
        for (number, _), terms, outcome in zip(chunk, problems, solved, strict=False):  # noqa: B007
            results.append(finish(terms, *outcome, deadline_of(time_limit)))
    except ValueError as error:
        raise ValueError(f"problem {number}: {error}") from error
    return results


@kernel
def solve_packed(
    weights: np.ndarray, sizes: np.ndarray, stop: np.ndarray | None = None
) -> list[tuple[int, np.ndarray, float]]:
    solved, start = [], 0
    for a, b, c, d in sizes:
        if stop is not None and stop[0]:
            break
        precedence = weights[start : start + a * a].reshape(a, a)
        adjacency = weights[start + a * a : start + a * a + b * b].reshape(b, b)
        start += a * a + b * b + c + d
        first, last = weights[start - c - d : start - d], weights[start - d : start]
        solved.append(solve_compiled(precedence, adjacency, first, last))
    return solved
