"""The decode stage of titles and summaries: run and time each selection decoder on each graph."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.decoding.best_order import best_order
from sentorder.decoding.result import Result
from sentorder.decoding.select import select
from sentorder.decoding.selection.color_coding import TableTooLargeError
from sentorder.decoding.selection.graph import as_graph, score_of
from sentorder.evaluation.selection_formats import PATHS_SCHEMA, SWEEPS
from sentorder.evaluation.settings import SelectSettings
from sentorder.generation.graphs import Case, TextGraph, read_cases
from sentorder.support.progress import track_progress

TIE_TOLERANCE = 1e-9
MAX_BEAM_WIDTH = 1 << 17
COLOR_SWEEP_K = 5  # the path length at which `time_by_colors` runs


def decode_graphs(out: Path, graphs_file: Path, settings: SelectSettings) -> None:
    """Write each decoder's paths to `paths.parquet`, and the sweeps to `sweeps.json`.

    The sweeps are `sufficient_beam_width`, `time_by_k` and `time_by_colors`. The last two use the
    graphs that allow the longest paths.
    """
    cases = list(read_cases(graphs_file))
    warm_up(settings)
    rows: list[dict[str, Any]] = []
    for index, case in enumerate(track_progress(cases, "Decoding", len(cases), "graphs")):
        rows += [{"id": case.id} | row for row in decode_case(case, settings, index)]
    pq.write_table(pa.Table.from_pylist(rows, PATHS_SCHEMA), out / "paths.parquet")

    exact_scores = {row["id"]: row["score"] for row in rows if row["decoder"] == "exact"}
    graphs = sorted((case.graph for case in cases), key=lambda graph: -graph.max_length)
    largest_graphs = graphs[: settings.sweep_graphs]
    sweeps = {
        "least_width": sufficient_beam_width(cases, exact_scores),
        "time_by_k": list(time_by_k(largest_graphs, settings)),
        "time_by_colors": list(time_by_colors(largest_graphs[0], settings)),
    }
    SWEEPS.write_json(out / "sweeps.json", sweeps)


def configure_decoders(settings: SelectSettings, seed: int, time_limit: float) -> dict[str, Any]:
    """Return the decoders to compare by name, each as `select` with its options bound."""
    decoders = {
        f"beam_{width}": partial(select, decoder="beam", width=width)
        for width in settings.beam_widths
    }
    with_limit = partial(select, time_limit=time_limit)
    return decoders | {
        "ilp": partial(with_limit, decoder="ilp"),
        "color_coding": partial(
            with_limit, decoder="color_coding", delta=settings.delta, seed=seed
        ),
        "exact": with_limit,
    }


def warm_up(settings: SelectSettings) -> None:
    """Run each decoder on dummy graphs, so that loading its compiled kernels is not timed later."""
    rng = np.random.default_rng(0)
    decoders = configure_decoders(settings, seed=0, time_limit=10)
    for decoder in (*decoders.values(), select_then_order):
        decoder(
            np.zeros(4), np.eye(4), k=2, classes=np.arange(4), first=np.zeros(4), last=np.zeros(4)
        )
    select(np.arange(30.0), rng.random((30, 30)), 12, time_limit=60)


def run_timed(decoder: Any, graph: TextGraph, k: int, **options: Any) -> dict[str, Any]:
    """Run a decoder, and return its result and its times as a row.

    A decoder that times out with no path, or refuses the graph, gets an empty order.
    """
    weights = graph.weights
    start = time.perf_counter()
    cpu_start = time.process_time()
    try:
        outcome = vars(decoder(k=k, **weights, **options))
    except TimeoutError:
        outcome = {"timed_out": True}
    except TableTooLargeError:
        outcome = {"refused": True}
    seconds = time.perf_counter() - start
    cpu_seconds = time.process_time() - cpu_start
    defaults = {
        "order": [],
        "score": -np.inf,
        "optimal": False,
        "timed_out": False,
        "refused": False,
    }
    return defaults | outcome | {"k": k, "seconds": seconds, "cpu_seconds": cpu_seconds}


def decode_case(case: Case, settings: SelectSettings, index: int) -> Iterator[dict[str, Any]]:
    """Yield a row for each decoder at the case's length, and one for `exact` at the default length.

    A row's `found` says whether it reaches an optimum that some decoder proved. Color coding's row
    also has the run and the time at which it first reached the best score. `index` is added to the
    seed, so that each case gets its own random colorings.
    """
    decoders = configure_decoders(settings, settings.seed + index, settings.time_limit)
    decoders["select_then_order"] = select_then_order
    rows = {name: run_timed(decoder, case.graph, case.k) for name, decoder in decoders.items()}
    best_score = max(row["score"] for row in rows.values())

    history = np.array(rows["color_coding"].get("history", ()))
    hits = np.flatnonzero(history >= best_score - TIE_TOLERANCE)
    if len(hits):
        # The randomized decoding paper stops the clock at the first run that reaches an optimum
        # known beforehand. Decoding again with that many runs gives the comparable time.
        runs = hits[0] + 1
        until_hit = run_timed(decoders["color_coding"], case.graph, case.k, runs=runs)
        rows["color_coding"] |= {"hit_run": runs, "hit_seconds": until_hit["seconds"]}

    has_proof = any(row["optimal"] for row in rows.values())
    for name, row in rows.items():
        reaches_optimum = has_proof and row["score"] >= best_score - TIE_TOLERANCE
        yield row | {"decoder": name, "found": reaches_optimum}
    row = run_timed(decoders["exact"], case.graph, case.default_k)
    yield row | {"decoder": "exact_default_length", "found": row["optimal"]}


def select_then_order(selection: Any, transition: Any, k: int, **other_weights: Any) -> Result:
    """Take the k units of distinct classes with the best selection scores, and then order them.

    This is the two-step baseline that the randomized decoding paper argues against.
    """
    graph, _ = as_graph(selection, transition, **other_weights)
    ranking = np.argsort(-graph.selection, kind="stable")
    _, best_rank_per_class = np.unique(graph.classes[ranking], return_index=True)
    units = ranking[np.sort(best_rank_per_class)[:k]]
    subgraph = graph.subgraph(units)
    order = best_order(None, subgraph.transition, subgraph.first, subgraph.last).order
    path = units[order]
    return Result(path.tolist(), score_of(path, graph), optimal=False)


def sufficient_beam_width(cases: list[Case], exact_scores: dict[str, float]) -> int | None:
    """Return a beam width that reaches every exact score, where a width of one less does not.

    The width is found by doubling and then bisection. It is None if MAX_BEAM_WIDTH is not enough.
    """

    def solves_all(width: int) -> bool:
        for case in cases:
            result = select(k=case.k, decoder="beam", width=width, **case.graph.weights)
            if result.score < exact_scores[case.id] - TIE_TOLERANCE:
                return False
        return True

    low = 0
    high = 1
    while not solves_all(high):
        low = high
        high *= 2
        if high > MAX_BEAM_WIDTH:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        if solves_all(middle):
            high = middle
        else:
            low = middle
    return high


def time_by_k(graphs: list[TextGraph], settings: SelectSettings) -> Iterator[dict[str, Any]]:
    """Yield each decoder's median time on the graphs, for increasing path lengths k.

    A decoder is dropped after the first k at which it fails to finish on most of the graphs.
    """
    max_length = min(graph.max_length for graph in graphs)
    lengths = sorted({min(k, max_length) for k in settings.sweep_lengths})
    decoders = configure_decoders(settings, settings.seed, settings.sweep_time_limit)
    for name, decoder in decoders.items():
        for k in lengths:
            rows = [run_timed(decoder, graph, k) for graph in graphs]
            timeouts = sum(row["timed_out"] for row in rows)
            refusals = sum(row["refused"] for row in rows)
            yield {
                "decoder": name,
                "k": k,
                "graphs": len(rows),
                "median_seconds": float(np.median([row["seconds"] for row in rows])),
                "timeouts": timeouts,
                "refusals": refusals,
            }
            if 2 * (timeouts + refusals) > len(rows):
                break


def time_by_colors(graph: TextGraph, settings: SelectSettings) -> Iterator[dict[str, Any]]:
    """Yield the time of color coding with k to 2k colors, as the best of three on one thread."""
    k = min(COLOR_SWEEP_K, graph.max_length)
    decoder = configure_decoders(settings, settings.seed, settings.time_limit)["color_coding"]
    for colors in range(k, 2 * k + 1):
        rows = [run_timed(decoder, graph, k, colors=colors, threads=1) for _ in range(3)]
        yield {"k": k, "colors": colors, "seconds": min(row["seconds"] for row in rows)}
