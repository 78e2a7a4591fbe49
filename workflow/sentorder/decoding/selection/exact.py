"""Branch and bound, with a proof. One short search settles most graphs; the rest get tolls."""

import time
from functools import partial

import numpy as np

from sentorder.decoding.result import Result
from sentorder.decoding.selection.beam import beam_search
from sentorder.decoding.selection.depth_first import depth_first
from sentorder.decoding.selection.graph import INF, INFEASIBLE, Graph, Options, score_of
from sentorder.decoding.selection.walks import after_tolls, best_walks, fit_tolls
from sentorder.decoding.stopping import NEVER, in_threads

BEAM_WIDTH = 100
TOLL_ROUNDS = 25
NODES_A_UNIT = 10
MOST_SLOTS = 1 << 17
WORK_OF_A_MOMENT = 1e7  # nodes times units


def exact(graph: Graph, k: int, options: Options) -> Result:
    size = len(graph.selection)
    path, proved = depth_first(*graph, k, np.zeros(size), -INF, NODES_A_UNIT * size + k, 0, NEVER)
    gap = 0.0
    if not proved:
        candidates = (path, beam_search(*graph, k, BEAM_WIDTH))
        path = max(candidates, key=lambda candidate: score_of(candidate, graph))
        path, gap = escalate(graph, k, path, options.deadline)
    if not len(path) and gap:
        raise TimeoutError("no path was found within the time limit")
    if not len(path):
        raise ValueError(INFEASIBLE)
    return Result(path.tolist(), score_of(path, graph), not gap, gap, timed_out=bool(gap))


def escalate(whole: Graph, k: int, path: np.ndarray, deadline: float) -> tuple[np.ndarray, float]:
    """Alternate better tolls, fewer units and longer searches. Return the best path and its gap."""
    graph, units = whole, np.arange(len(whole.selection))
    best, tolls, budget = score_of(path, whole), np.zeros(len(units)), 3000
    stride = 2.0
    while True:
        rounds = TOLL_ROUNDS if time.perf_counter() < deadline else 1
        target, stride = best if len(path) else floor_of(graph, k), max(stride / 2, 1 / 64)
        bound = fit_tolls(*graph, k, tolls, target, stride, rounds)
        kept = np.flatnonzero(bounds_through(graph, k, tolls) > best)
        if len(kept) < k or bound < floor_of(graph, k):
            return path, 0.0
        remaining = tolls[np.unique(graph.classes[kept])]
        graph, units = graph.among(kept), units[kept]
        tolls = np.pad(remaining, (0, len(kept) - len(remaining)))
        started = time.perf_counter()
        if started >= deadline:
            return path, max(bound - best, 0.0)
        search = partial(depth_first, *graph, k, tolls, best, budget, min(budget, MOST_SLOTS))
        is_long = budget * len(units) > WORK_OF_A_MOMENT
        better, proved = in_threads([search], 1, deadline)[0] if is_long else search(NEVER)
        if len(better):
            path = units[better]
            best = score_of(path, whole)
        if proved:
            return path, 0.0
        now = time.perf_counter()
        # At the speed just seen, the next search must end by the deadline.
        budget = max(1000, int(budget * min(2.0, (deadline - now) / max(now - started, 1e-9))))


def floor_of(graph: Graph, k: int) -> float:
    """Return a score below that of every path."""
    lows = [weights[np.isfinite(weights)].min(initial=0) for weights in graph[:4]]
    return 1.001 * k * sum(lows) - 1e-9


def bounds_through(graph: Graph, k: int, tolls: np.ndarray) -> np.ndarray:
    """Return, for each unit, a bound on the paths that visit it."""
    gains = after_tolls(graph.selection, graph.classes, tolls)
    ending, starting = (
        best_walks(gains, side.transition, side.first, side.classes, k)[0][:, 0]
        for side in (graph, graph.backwards())
    )
    return (ending + starting[::-1]).max(axis=0) - np.nan_to_num(gains, neginf=0) + tolls.sum()
