"""The common entry point of the decoders that select k units and order them."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_integer, deadline_of
from sentorder.decoding.result import Result
from sentorder.decoding.selection.beam import beam
from sentorder.decoding.selection.color_coding import color_coding
from sentorder.decoding.selection.exact import exact
from sentorder.decoding.selection.graph import Graph, Options, as_graph
from sentorder.decoding.selection.ilp import ilp
from sentorder.decoding.stopping import interruptible

DECODERS: dict[str, Callable[[Graph, int, Options], Result]] = {
    "beam": beam,
    "ilp": ilp,
    "color_coding": color_coding,
    "exact": exact,
}


@interruptible
def select(
    selection: ArrayLike,
    transition: ArrayLike,
    k: int,
    decoder: str = "exact",
    classes: ArrayLike | None = None,
    *,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
    time_limit: float | None = None,
    width: int = 80,
    delta: float = 1e-3,
    seed: int | None = 0,
    colors: int | None = None,
    runs: int | None = None,
    threads: int | None = None,
) -> Result:
    """Return the highest-scoring path of `k` distinct units, with at most one unit per class.

    A path's score is the sum of `selection[v]` for each of its units, `transition[u, v]` for each
    step, `first[v]` for its first unit and `last[v]` for its last. Weights may have any sign, a
    weight of -inf forbids that choice, and the diagonal is ignored. `classes` gives each unit a
    label; by default every unit is in a class of its own.

    `decoder` is one of `exact`, `ilp`, `beam` and `color_coding`. `exact` and `ilp` prove their
    answer optimal. `beam` keeps `width` paths at each step.

    `color_coding` misses the best path with probability at most `delta`. It derives the number of
    colors and of runs from `k` and `delta`, unless `colors` or `runs` is given. Its answer for a
    given `seed` does not depend on the number of `threads`. A `seed` of None draws a random one.

    All decoders but `beam` stop after `time_limit` seconds and set `timed_out`, or raise
    TimeoutError if they have found no path by then.
    """
    if decoder not in DECODERS:
        raise ValueError(f"unknown decoder {decoder!r}: use one of {', '.join(DECODERS)}")
    if not 0 < delta < 1:
        raise ValueError(f"delta must be a failure probability between 0 and 1, not {delta!r}")
    options = Options(
        deadline=deadline_of(time_limit),
        width=as_integer(width, "width", 1),
        delta=delta,
        seed=None if seed is None else as_integer(seed, "seed", 0),
        colors=None if colors is None else as_integer(colors, "colors", 1),
        runs=None if runs is None else as_integer(runs, "runs", 1),
        threads=None if threads is None else as_integer(threads, "threads", 1),
    )
    graph, class_count = as_graph(selection, transition, first, last, classes)
    if as_integer(k, "k", 1) > class_count:
        raise ValueError(f"k is {k}, above the number of classes, which is {class_count}")
    return DECODERS[decoder](graph, int(k), options)
