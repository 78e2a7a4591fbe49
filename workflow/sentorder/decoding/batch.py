"""`best_order` for many documents at once, on all cores."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.best_order import finish_solving
from sentorder.decoding.checks import as_integer, deadline_of
from sentorder.decoding.compiled import available_cores, kernel
from sentorder.decoding.order.solver import solve_compiled
from sentorder.decoding.order.terms import TermArrays, as_terms
from sentorder.decoding.result import Result
from sentorder.decoding.stopping import NEVER_STOP, raise_if_stopped, run_in_threads

# Large enough that a thread spends its time in one compiled call, and not waiting for the GIL.
MAX_CHUNK_SIZE = 128


def best_order_batch(
    problems: Iterable[Mapping[str, ArrayLike]],
    time_limit: float | None = None,
    threads: int | None = None,
) -> list[Result]:
    """Return `best_order(**problem, time_limit=time_limit)` for each problem, solved in parallel.

    Each problem maps some of `precedence`, `adjacency`, `first` and `last` to their weights.
    `time_limit` is in seconds and applies to each problem separately. `threads` defaults to the
    number of available cores. A ValueError names the index of the problem that caused it.
    """
    deadline_of(time_limit)  # only to validate it
    workers = available_cores() if threads is None else as_integer(threads, "threads", 1)
    indexed = list(enumerate(problems))
    chunk_size = min(MAX_CHUNK_SIZE, 1 + len(indexed) // (2 * workers))
    chunks = [indexed[start : start + chunk_size] for start in range(0, len(indexed), chunk_size)]
    tasks = [partial(solve_chunk, chunk, time_limit) for chunk in chunks]
    return [result for results in run_in_threads(tasks, workers) for result in results]


def solve_chunk(
    chunk: list[tuple[int, Mapping[str, ArrayLike]]],
    time_limit: float | None,
    stop: np.ndarray = NEVER_STOP,
) -> list[Result]:
    """Solve a list of (index, problem): the easy ones in one compiled call, the rest one by one."""
    raise_if_stopped()  # ends a chunk that was still queued when Ctrl-C arrived
    problems: list[TermArrays] = []
    results = []
    try:
        for index, problem in chunk:  # noqa: B007 (the error message below reads `index`)
            problems.append(as_terms(**problem))
        arrays = [term for terms in problems for term in terms]
        weights = np.concatenate(arrays, axis=None)
        sizes = np.array([len(array) for array in arrays]).reshape(-1, 4)
        outcomes = solve_packed(weights, sizes, stop)
        for (index, _), terms, outcome in zip(chunk, problems, outcomes, strict=False):  # noqa: B007
            results.append(finish_solving(terms, *outcome, deadline_of(time_limit)))
    except ValueError as error:
        raise ValueError(f"problem {index}: {error}") from error
    return results


@kernel
def solve_packed(
    weights: np.ndarray, sizes: np.ndarray, stop: np.ndarray | None = None
) -> list[tuple[int, np.ndarray, float]]:
    """Return `solve_compiled`'s outcome for each problem, or fewer outcomes if `stop` is set.

    `weights` holds the four terms of every problem, flattened and concatenated. `sizes` has a row
    per problem with the length of each term, which is 0 if the term is absent.
    """
    outcomes = []
    start = 0
    for n_precedence, n_adjacency, n_first, n_last in sizes:
        if stop is not None and stop[0]:
            break
        precedence_end = start + n_precedence * n_precedence
        adjacency_end = precedence_end + n_adjacency * n_adjacency
        first_end = adjacency_end + n_first
        last_end = first_end + n_last
        precedence = weights[start:precedence_end].reshape(n_precedence, n_precedence)
        adjacency = weights[precedence_end:adjacency_end].reshape(n_adjacency, n_adjacency)
        first = weights[adjacency_end:first_end]
        last = weights[first_end:last_end]
        outcomes.append(solve_compiled(precedence, adjacency, first, last))
        start = last_end
    return outcomes
