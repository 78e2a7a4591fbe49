"""One call for every decoder that selects k units and orders them."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from sentorder.decoding.checks import deadline_of, whole_number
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
    """Return the heaviest path of k distinct units, with at most one unit of each class.

    A path collects `selection[v]` for each unit, `transition[u, v]` for each step, and `first[v]`
    and `last[v]` at its ends. Weights may have any sign, -inf forbids, and the diagonal is ignored.

    `exact` and `ilp` prove their answer. `beam` keeps `width` paths. `color_coding` misses the best
    path with probability at most `delta`; `colors` and `runs` override what it derives from that,
    and its answer for a `seed` does not depend on `threads`. All but `beam` stop after
    `time_limit` seconds with `timed_out` set, or raise TimeoutError if they have no path by then.
    """
    if decoder not in DECODERS:
        raise ValueError(f"unknown decoder {decoder!r}: use one of {', '.join(DECODERS)}")
    if not 0 < delta < 1:
        raise ValueError(f"delta is a probability of failure between 0 and 1, not {delta!r}")
    options = Options(
        deadline_of(time_limit),
        whole_number(width, "width", 1),
        delta,
        None if seed is None else whole_number(seed, "seed", 0),
        None if colors is None else whole_number(colors, "colors", 1),
        None if runs is None else whole_number(runs, "runs", 1),
        None if threads is None else whole_number(threads, "threads", 1),
    )
    graph, class_count = as_graph(selection, transition, first, last, classes)
    if whole_number(k, "k", 1) > class_count:
        raise ValueError(f"k is {k}, above the number of classes, which is {class_count}")
    return DECODERS[decoder](graph, int(k), options)
