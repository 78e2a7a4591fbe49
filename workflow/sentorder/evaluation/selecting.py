"""The decode stage of titles and summaries: every decoder on every graph, against the clock."""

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
from sentorder.evaluation.paths import SCHEMA, SWEEPS
from sentorder.evaluation.settings import SelectSettings
from sentorder.generation.graphs import Case, TextGraph, read_cases
from sentorder.support.progress import tracked

TIE = 1e-9
WIDEST_BEAM = 1 << 17
COLOR_SWEEP_K = 5


def decode_graphs(out: Path, graphs: Path, settings: SelectSettings) -> None:
    cases = list(read_cases(graphs))
    warm_up(settings)
    rows: list[dict[str, Any]] = []
    for number, case in enumerate(tracked(cases, "Decoding", len(cases), "graphs")):
        rows += [{"id": case.id} | row for row in attempts(case, settings, number)]
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out / "paths.parquet")
    best = {row["id"]: row["score"] for row in rows if row["decoder"] == "exact"}
    largest = sorted(cases, key=lambda case: -case.graph.longest)[: settings.sweep_graphs]
    sweeps = {
        "least_width": least_width(cases, best),
        "time_by_k": list(time_by_k([case.graph for case in largest], settings)),
        "time_by_colors": list(time_by_colors(largest[0].graph, settings)),
    }
    SWEEPS.write_json(out / "sweeps.json", sweeps)


def decoders(settings: SelectSettings, seed: int, time_limit: float) -> dict[str, Any]:
    limited = partial(select, time_limit=time_limit)
    return {
        **{f"beam_{w}": partial(select, decoder="beam", width=w) for w in settings.beam_widths},
        "ilp": partial(limited, decoder="ilp"),
        "color_coding": partial(limited, decoder="color_coding", delta=settings.delta, seed=seed),
        "exact": limited,
    }


def warm_up(settings: SelectSettings) -> None:
    """Load every compiled kernel, so that no graph's time includes that."""
    rng = np.random.default_rng(0)
    for decoder in (*decoders(settings, 0, 10).values(), select_then_order):
        decoder(
            np.zeros(4), np.eye(4), k=2, classes=np.arange(4), first=np.zeros(4), last=np.zeros(4)
        )
    select(np.arange(30.0), rng.random((30, 30)), 12, time_limit=60)


def timed(decoder: Any, graph: TextGraph, k: int, **options: Any) -> dict[str, Any]:
    weights = graph.weights
    started, cpu_started = time.perf_counter(), time.process_time()
    try:
        outcome = vars(decoder(k=k, **weights, **options))
    except TimeoutError:
        outcome = {"timed_out": True}
    except TableTooLargeError:
        outcome = {"refused": True}
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    blank = {"order": [], "score": -np.inf, "optimal": False, "timed_out": False, "refused": False}
    return blank | outcome | {"k": k, "seconds": seconds, "cpu_seconds": cpu_seconds}


def attempts(case: Case, settings: SelectSettings, number: int) -> Iterator[dict[str, Any]]:
    rivals = decoders(settings, settings.seed + number, settings.time_limit)
    rivals["select_then_order"] = select_then_order
    rows = {name: timed(decoder, case.graph, case.k) for name, decoder in rivals.items()}
    best = max(row["score"] for row in rows.values())
    hits = np.flatnonzero(np.array(rows["color_coding"].get("history", ())) >= best - TIE)
    if len(hits):
        # The slides stop the clock at the first hit of an optimum that they knew beforehand.
        first_hit = timed(rivals["color_coding"], case.graph, case.k, runs=hits[0] + 1)
        rows["color_coding"] |= {"hit_run": hits[0] + 1, "hit_seconds": first_hit["seconds"]}
    proved = any(row["optimal"] for row in rows.values())
    for name, row in rows.items():
        yield row | {"decoder": name, "found": proved and row["score"] >= best - TIE}
    unaided = timed(rivals["exact"], case.graph, case.default_k)
    yield unaided | {"decoder": "exact_default_length", "found": unaided["optimal"]}


def select_then_order(selection: Any, transition: Any, k: int, **others: Any) -> Result:
    """The pipeline that the slides argue against: the best k units, then their best order."""
    graph, _ = as_graph(selection, transition, **others)
    ranked = np.argsort(-graph.selection, kind="stable")
    units = ranked[np.sort(np.unique(graph.classes[ranked], return_index=True)[1])[:k]]
    chosen = graph.among(units)
    path = units[best_order(None, chosen.transition, chosen.first, chosen.last).order]
    return Result(path.tolist(), score_of(path, graph), optimal=False)


def least_width(cases: list[Case], best: dict[str, float]) -> int | None:
    """Return a width that solves every graph where one less does not, or None past WIDEST_BEAM."""

    def solves_all(width: int) -> bool:
        beam = partial(select, decoder="beam", width=width)
        return all(beam(k=c.k, **c.graph.weights).score >= best[c.id] - TIE for c in cases)

    low, high = 0, 1
    while not solves_all(high):
        low, high = high, 2 * high
        if high > WIDEST_BEAM:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if solves_all(middle) else (middle, high)
    return high


def time_by_k(graphs: list[TextGraph], settings: SelectSettings) -> Iterator[dict[str, Any]]:
    """Force k upwards, and drop each decoder after the first k at which it cannot finish."""
    lengths = sorted({min(k, *(graph.longest for graph in graphs)) for k in settings.sweep_lengths})
    for name, decoder in decoders(settings, settings.seed, settings.sweep_time_limit).items():
        for k in lengths:
            rows = [timed(decoder, graph, k) for graph in graphs]
            timeouts, refusals = (
                sum(row[flag] for row in rows) for flag in ("timed_out", "refused")
            )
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
    k = min(COLOR_SWEEP_K, graph.longest)
    decoder = decoders(settings, settings.seed, settings.time_limit)["color_coding"]
    for colors in range(k, 2 * k + 1):
        rows = [timed(decoder, graph, k, colors=colors, threads=1) for _ in range(3)]
        yield {"k": k, "colors": colors, "seconds": min(row["seconds"] for row in rows)}
