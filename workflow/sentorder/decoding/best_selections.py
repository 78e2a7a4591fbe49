"""The best few paths of k units, ranked by score."""

import heapq
import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_integer, deadline_of
from sentorder.decoding.result import Result
from sentorder.decoding.select import select
from sentorder.decoding.selection.exact import exact
from sentorder.decoding.selection.graph import Graph, Options, as_graph, score_of
from sentorder.decoding.stopping import interruptible, seconds_left


@interruptible
def best_selections(
    selection: ArrayLike,
    transition: ArrayLike,
    k: int,
    count: int,
    classes: ArrayLike | None = None,
    *,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
    time_limit: float | None = None,
) -> list[Result]:
    """Return the `count` best paths of `k` units, best first, or all paths if there are fewer.

    `selection`, `transition`, `classes`, `first` and `last` mean the same as in `select`. Each
    result is proved to have its rank. After `time_limit` seconds the list is cut short, and its
    last result has `timed_out` set.
    """
    deadline = deadline_of(time_limit)
    count = as_integer(count, "count", 1)
    best = select(
        selection, transition, k, "exact", classes, first=first, last=last, time_limit=time_limit
    )
    if best.timed_out:
        return [best]
    graph, _ = as_graph(selection, transition, first, last, classes)
    results: list[Result] = []
    try:
        for path in itertools.islice(ranked_paths(graph, best.order, deadline), count):
            results.append(Result(path, score_of(np.array(path), graph), optimal=True, gap=0.0))
    except TimeoutError:
        final = results[-1]
        results[-1] = Result(final.order, final.score, optimal=True, gap=0.0, timed_out=True)
    return results


def ranked_paths(graph: Graph, best: list[int], deadline: float) -> Iterator[list[int]]:
    """Yield paths by decreasing score, starting with `best` (Lawler's method).

    The paths not yet yielded are partitioned, and the best path of each part waits in a queue.
    The paths of a part share their first `prefix_length` units, and their next unit is not in
    `excluded`. TimeoutError is raised at the deadline.
    """
    tie_breaker = itertools.count()
    # Entries are (negated score, tie breaker, the part's best path, prefix_length, excluded).
    queue: list[tuple[float, int, list[int], int, list[int]]] = [(0, 0, best, 0, [])]
    while queue:
        _, _, path, prefix_length, excluded = heapq.heappop(queue)
        yield path
        for position in range(prefix_length, len(path)):
            excluded_here = [path[position]]
            if position == prefix_length:
                excluded_here = excluded + excluded_here
            prefix = path[:position]
            candidate = best_path_in_part(graph, prefix, excluded_here, len(path), deadline)
            if candidate is not None:
                cost = -score_of(np.array(candidate), graph)
                heapq.heappush(queue, (cost, next(tie_breaker), candidate, position, excluded_here))


def best_path_in_part(
    graph: Graph, prefix: list[int], excluded: list[int], k: int, deadline: float
) -> list[int] | None:
    """Return the best path that starts with `prefix` and whose next unit is not in `excluded`.

    Return None if there is no such path of k units, and raise TimeoutError at the deadline.
    """
    if seconds_left(deadline) <= 0:
        raise TimeoutError
    next_weights = (graph.transition[prefix[-1]] if prefix else graph.first).copy()
    next_weights[excluded] = -np.inf
    available = np.flatnonzero(~np.isin(graph.classes, graph.classes[prefix]))
    rest = graph._replace(first=next_weights).subgraph(available)
    # `exact` reads only the deadline.
    options = Options(deadline, width=1, delta=0, seed=None, colors=None, runs=None, threads=None)
    try:
        result = exact(rest, k - len(prefix), options)
    except ValueError:  # every path of this part is forbidden
        return None
    if result.timed_out:
        raise TimeoutError
    return prefix + available[result.order].tolist()
