"""`select` on real title graphs: against the ILP, at k = 12, and on a graph ten times as large."""

import math
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.timing import timed
from sentorder import select
from sentorder.corpora.sources import read_sources
from sentorder.generation.graphs import Case, TextGraph, read_cases
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import TitleModel
from sentorder.report.rendering.table import Table, make_frame

DATASET = "cp_algorithms"
LARGE_K = 12


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the tables of speed against the ILP, speed at a large k, and memory."""
    cases = list(read_cases(data / "scores" / DATASET / "graphs.parquet"))
    model = TitleModel.load(data / "models" / DATASET)
    sources = read_sources(data / "corpora/splits" / DATASET / "test.parquet")
    texts = [source.texts[0] for source in sources]
    yield decoder_speed_table(cases)

    experiment_graphs = [case.graph for case in cases]
    unpruned_graphs = [model.scores(Body(text)).graph(model.mix) for text in texts]
    yield large_k_table({"as in the experiment": experiment_graphs, "every word": unpruned_graphs})

    all_sections = Body("\n".join(texts))
    yield memory_table([model.scores(all_sections, size).graph(model.mix) for size in (100, 1000)])


def decoder_speed_table(cases: list[Case]) -> Table:
    """Time each decoder on every graph, and compare its scores and times with the ILP's."""
    rows = []
    for decoder in ("ilp", "color_coding", "exact"):
        select(k=3, decoder=decoder, **cases[0].graph.weights)  # compiles the kernels
        calls = [timed(select, k=case.k, decoder=decoder, **case.graph.weights) for case in cases]
        scores = [call.result.score for call in calls]
        median_ms = 1e3 * median(call.seconds for call in calls)
        median_cpu_ms = 1e3 * median(call.cpu_seconds for call in calls)
        if decoder == "ilp":
            ilp_scores = scores
            ilp_ms = median_ms
            ilp_cpu_ms = median_cpu_ms
        rows.append(
            {
                "decoder": decoder,
                "median_ms": median_ms,
                "median_cpu_ms": median_cpu_ms,
                "slowest_ms": 1e3 * max(call.seconds for call in calls),
                "optimal": sum(map(math.isclose, scores, ilp_scores)),
                "times_faster": round(ilp_ms / median_ms),
                "times_faster_cpu": round(ilp_cpu_ms / median_cpu_ms),
            }
        )
    note = (
        f"select is called once on each of {len(cases)} graphs, with k set to the number of "
        "content words in its title."
    )
    formats = {"median_ms": ".3f", "median_cpu_ms": ".3f"}
    return Table(
        "selection", "Selection decoders against the ILP", make_frame(rows), [note], formats
    )


def large_k_table(groups: dict[str, list[TextGraph]]) -> Table:
    """Time the exact decoder at k = LARGE_K, with a row for each named group of graphs."""
    rows = []
    for name, graphs in groups.items():
        select(k=LARGE_K, **graphs[0].weights)  # compiles the kernels
        calls = [timed(select, k=LARGE_K, **graph.weights) for graph in graphs]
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
    return Table("selection_k12", f"Speed of the exact decoder at k = {LARGE_K}", make_frame(rows))


def memory_table(graphs: list[TextGraph]) -> Table:
    """Measure the peak memory of the exact decoder at k = LARGE_K, with a row for each graph."""
    rows = []
    for graph in graphs:
        tracemalloc.start()
        call = timed(select, k=LARGE_K, **graph.weights)
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        rows.append(
            {
                "vertices": len(graph.units),
                "matrix_mb": graph.transition.nbytes / 1e6,
                "peak_mb": peak_bytes / 1e6,
                "ms": 1e3 * call.seconds,
            }
        )
    title = f"Memory of the exact decoder at k = {LARGE_K}"
    note = (
        "The vertices are the most probable words of all test sections, joined into one text. "
        "Peak memory is measured by tracemalloc."
    )
    return Table("selection_memory", title, make_frame(rows), [note])
