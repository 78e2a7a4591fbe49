"""`select` on real title graphs: against the ILP, at k = 12, and at ten times the size."""

import math
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.timing import MACHINE, timed
from sentorder import select
from sentorder.corpora.records import read_sources
from sentorder.generation.graphs import Case, TextGraph, read_cases
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import TitleModel
from sentorder.report.rendering.table import Table, frame

DATASET = "cp_algorithms"
FORCED_K = 12


def run(data: Path, out: Path) -> Iterator[Table]:
    cases = list(read_cases(data / "scores" / DATASET / "graphs.parquet"))
    model = TitleModel.load(data / "models" / DATASET)
    texts = [s.texts[0] for s in read_sources(data / "corpora/splits" / DATASET / "test.parquet")]
    yield against_the_ilp(cases)
    whole = [model.scores(Body(text)).graph(model.mix) for text in texts]
    yield forced_k({"as in the experiment": [case.graph for case in cases], "every word": whole})
    joined = Body("\n".join(texts))
    yield memory([model.scores(joined, size).graph(model.mix) for size in (100, 1000)])


def against_the_ilp(cases: list[Case]) -> Table:
    rows, optima = [], []
    for decoder in ("ilp", "color_coding", "exact"):
        select(k=3, decoder=decoder, **cases[0].graph.weights)
        calls = [timed(select, k=case.k, decoder=decoder, **case.graph.weights) for case in cases]
        optima = optima or [call.result.score for call in calls]
        row = {
            "decoder": decoder,
            "median_ms": 1e3 * median(call.seconds for call in calls),
            "median_cpu_ms": 1e3 * median(call.cpu_seconds for call in calls),
            "slowest_ms": 1e3 * max(call.seconds for call in calls),
            "optimal": sum(map(math.isclose, (call.result.score for call in calls), optima)),
        }
        rows.append(row)
        row["times_faster"] = round(rows[0]["median_ms"] / row["median_ms"])
        row["times_faster_cpu"] = round(rows[0]["median_cpu_ms"] / row["median_cpu_ms"])
    notes = [f"One call of select on each of {len(cases)} graphs, at its title's k.", MACHINE]
    formats = {"median_ms": ".3f", "median_cpu_ms": ".3f"}
    return Table("selection", "Selection decoders against the ILP", frame(rows), notes, formats)


def forced_k(groups: dict[str, list[TextGraph]]) -> Table:
    rows = []
    for name, graphs in groups.items():
        select(k=FORCED_K, **graphs[0].weights)
        calls = [timed(select, k=FORCED_K, **graph.weights) for graph in graphs]
        rows.append(
            {
                "vertices": name,
                "largest": max(len(graph.units) for graph in graphs),
                "graphs": len(graphs),
                "proved": sum(call.result.optimal for call in calls),
                "median_ms": 1e3 * median(call.seconds for call in calls),
                "slowest_ms": 1e3 * max(call.seconds for call in calls),
            }
        )
    return Table("selection_k12", f"exact with k forced to {FORCED_K}", frame(rows), [MACHINE])


def memory(graphs: list[TextGraph]) -> Table:
    rows = []
    for graph in graphs:
        tracemalloc.start()
        call = timed(select, k=FORCED_K, **graph.weights)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        sizes = {"matrix_mb": graph.transition.nbytes / 1e6, "peak_mb": peak / 1e6}
        rows.append({"vertices": len(graph.units), **sizes, "ms": 1e3 * call.seconds})
    notes = [
        "The likeliest words of all test sections as one text. Peaks are tracemalloc's.",
        MACHINE,
    ]
    return Table("selection_memory", f"The memory of exact at k = {FORCED_K}", frame(rows), notes)
