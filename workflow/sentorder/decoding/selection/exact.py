"""The exact selection decoder: branch and bound, with the bound that walks.py describes.

A toll is a Lagrange multiplier: a penalty for each visit to a class, which tightens that bound.
"""

import time
from functools import partial

import numpy as np

from sentorder.decoding.result import Result
from sentorder.decoding.selection.beam import beam_search
from sentorder.decoding.selection.depth_first import depth_first_search
from sentorder.decoding.selection.graph import INF, NO_PATH_MESSAGE, Graph, Options, score_of
from sentorder.decoding.selection.walks import best_walks, fit_tolls, subtract_tolls
from sentorder.decoding.stopping import NEVER_STOP, run_in_threads

BEAM_WIDTH = 100
TOLL_ITERATIONS = 25  # of subgradient descent, in each round
MIN_TOLL_STEP_SIZE = 1 / 64
FIRST_SEARCH_NODES_PER_UNIT = 10
# The node limit of the first search with tolls, and the lowest limit of any later one.
FIRST_ROUND_NODES = 3000
MIN_ROUND_NODES = 1000
MAX_CACHE_SIZE = 1 << 17
# In nodes times units. A longer search runs in a worker thread, so that it can be stopped.
MAX_UNINTERRUPTIBLE_WORK = 1e7


def exact(graph: Graph, k: int, options: Options) -> Result:
    """Return the best path of k units with a proof or, at the deadline, the best one found.

    One short search without tolls solves most graphs. The others go on to `search_with_tolls`.
    """
    n = len(graph.selection)
    no_tolls = np.zeros(n)
    max_nodes = FIRST_SEARCH_NODES_PER_UNIT * n + k
    # This search has no score to beat, and no cache.
    path, is_proved = depth_first_search(*graph, k, no_tolls, -INF, max_nodes, 0, NEVER_STOP)
    gap = 0.0
    if not is_proved:
        candidates = (path, beam_search(*graph, k, BEAM_WIDTH))
        path = max(candidates, key=lambda candidate: score_of(candidate, graph))
        path, gap = search_with_tolls(graph, k, path, options.deadline)
    timed_out = bool(gap)
    if not len(path) and timed_out:
        raise TimeoutError("no path was found within the time limit")
    if not len(path):
        raise ValueError(NO_PATH_MESSAGE)
    score = score_of(path, graph)
    return Result(path.tolist(), score, optimal=not timed_out, gap=gap, timed_out=timed_out)


def search_with_tolls(
    full_graph: Graph, k: int, path: np.ndarray, deadline: float
) -> tuple[np.ndarray, float]:
    """Return the best path and its gap, starting from the best known `path`, which may be empty.

    Each round improves the tolls, removes the units that no better path can visit, and searches
    for longer. The gap is 0 unless the deadline passes first.
    """
    graph = full_graph
    units = np.arange(len(full_graph.selection))  # the index in `full_graph` of each unit left
    best_score = score_of(path, full_graph)
    tolls = np.zeros(len(units))
    max_nodes = FIRST_ROUND_NODES
    step_size = 2.0
    while True:
        iterations = TOLL_ITERATIONS if time.perf_counter() < deadline else 1
        target = best_score if len(path) else score_lower_bound(graph, k)
        step_size = max(step_size / 2, MIN_TOLL_STEP_SIZE)
        upper_bound = fit_tolls(*graph, k, tolls, target, step_size, iterations)

        kept = np.flatnonzero(upper_bounds_by_unit(graph, k, tolls) > best_score)
        if len(kept) < k or upper_bound < score_lower_bound(graph, k):
            return path, 0.0  # no better path exists
        # The subgraph renumbers its classes, and `tolls` must be as long as its number of units.
        kept_tolls = tolls[np.unique(graph.classes[kept])]
        tolls = np.pad(kept_tolls, (0, len(kept) - len(kept_tolls)))
        graph = graph.subgraph(kept)
        units = units[kept]

        started = time.perf_counter()
        if started >= deadline:
            return path, max(upper_bound - best_score, 0.0)
        cache_size = min(max_nodes, MAX_CACHE_SIZE)
        search = partial(depth_first_search, *graph, k, tolls, best_score, max_nodes, cache_size)
        if max_nodes * len(units) > MAX_UNINTERRUPTIBLE_WORK:
            better_path, is_proved = run_in_threads([search], 1, deadline)[0]
        else:
            better_path, is_proved = search(NEVER_STOP)
        if len(better_path):
            path = units[better_path]
            best_score = score_of(path, full_graph)
        if is_proved:
            return path, 0.0

        # Double the next search, unless at the speed just measured it would miss the deadline.
        now = time.perf_counter()
        growth = min(2.0, (deadline - now) / max(now - started, 1e-9))
        max_nodes = max(MIN_ROUND_NODES, int(max_nodes * growth))


def score_lower_bound(graph: Graph, k: int) -> float:
    """Return a score that is strictly below that of every allowed path of k units."""
    terms = (graph.selection, graph.transition, graph.first, graph.last)
    minimums = [weights[np.isfinite(weights)].min(initial=0) for weights in terms]
    # No minimum is positive, so both margins lower the bound, and keep it strict despite rounding.
    return 1.001 * k * sum(minimums) - 1e-9


def upper_bounds_by_unit(graph: Graph, k: int, tolls: np.ndarray) -> np.ndarray:
    """Return, for each unit, an upper bound on the score of the paths that visit it."""
    gains = subtract_tolls(graph.selection, graph.classes, tolls)
    reverse = graph.reverse_edges()
    walks_to, _, _ = best_walks(gains, graph.transition, graph.first, graph.classes, k)
    walks_from, _, _ = best_walks(gains, reverse.transition, reverse.first, reverse.classes, k)
    # Join the best walk of t steps to a unit with the best walk of k - 1 - t steps from it.
    walks_through = (walks_to[:, 0] + walks_from[::-1, 0]).max(axis=0)
    # Both walks include the unit's own gain.
    return walks_through - np.nan_to_num(gains, neginf=0) + tolls.sum()
