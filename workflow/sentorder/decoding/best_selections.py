"""The several best paths of k units."""

import heapq
from collections.abc import Iterator
from itertools import count as arrivals
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import deadline_of, whole_number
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
    """Return the `count` heaviest paths under `select`'s terms, best first; fewer if it has fewer.

    Each is proved to hold its rank. After `time_limit` seconds the list ends, and its last result
    has `timed_out` set.
    """
    deadline, count = deadline_of(time_limit), whole_number(count, "count", 1)
    best = select(
        selection, transition, k, "exact", classes, first=first, last=last, time_limit=time_limit
    )
    if best.timed_out:
        return [best]
    graph, _ = as_graph(selection, transition, first, last, classes)
    found: list[Result] = []
    try:
        for path in islice(ranked_paths(graph, best.order, deadline), count):
            found.append(Result(path, score_of(np.array(path), graph), True, 0.0))
    except TimeoutError:
        found[-1] = Result(found[-1].order, found[-1].score, True, 0.0, timed_out=True)
    return found


def ranked_paths(graph: Graph, best: list[int], deadline: float) -> Iterator[list[int]]:
    """Lawler's method: the paths not yet yielded fall into parts, each solved for its best.

    A part shares its first `fixed` units, and its next unit is none of `barred`.
    """
    arrival = arrivals()
    queue: list[tuple[float, int, list[int], int, list[int]]] = [(0, 0, best, 0, [])]
    while queue:
        path, fixed, barred = heapq.heappop(queue)[2:]
        yield path
        for place in range(fixed, len(path)):
            others = [*barred, path[place]] if place == fixed else [path[place]]
            if rival := best_of_part(graph, path[:place], others, len(path), deadline):
                cost = -score_of(np.array(rival), graph)
                heapq.heappush(queue, (cost, next(arrival), rival, place, others))


def best_of_part(
    graph: Graph, start: list[int], barred: list[int], k: int, deadline: float
) -> list[int] | None:
    if seconds_left(deadline) <= 0:
        raise TimeoutError
    opening = (graph.transition[start[-1]] if start else graph.first).copy()
    opening[barred] = -np.inf
    free = np.flatnonzero(~np.isin(graph.classes, graph.classes[start]))
    rest = graph._replace(first=opening).among(free)
    try:
        result = exact(rest, k - len(start), Options(deadline, 1, 0, None, None, None, None))
    except ValueError:
        return None
    if result.timed_out:
        raise TimeoutError
    return [*start, *free[result.order].tolist()]
