"""The files that a report may have, each of which the workflow can be asked for."""

from collections.abc import Set

ORDERING_TABLES = (
    *("ordering", "significance", "numbering", "graphs", "dropped", "training"),
    *("table2_cyclic", "table3_all", "table4_long", "table5_ends", "table6_displacement"),
    *("table7_examples", "table8_datasets", "additions", "replication", "claims_ordering"),
)
SELECTION_TABLES = (
    *("selection", "selection_by_k", "selection_significance", "selection_dropped"),
    *("convergence", "time_by_k"),
)
SELECTION_FIGURES = ("color_coding_convergence", "time_by_k", "cost_by_colors")
TABLES = {
    "ordering": ORDERING_TABLES,
    "titles": (*SELECTION_TABLES, "titles", "claims_selection"),
    "summaries": (*SELECTION_TABLES, "summaries", "summary_order"),
    "confidence": ("reliability",),
    "seeds": ("seeds", "seed_gains"),
    "mending": ("mending",),
    "reranking": ("reranking",),
}
FIGURES = {
    "ordering": ("indexing_leak", "accuracy_by_length", "training_convergence"),
    "titles": SELECTION_FIGURES,
    "summaries": SELECTION_FIGURES,
    "confidence": ("reliability",),
}
EXAMPLES = {"ordering": ("table7_examples",), "titles": ("titles",), "summaries": ("summaries",)}
# What each task's section of the report may hold.
SECTIONS = {
    "ordering": {"ordering", "confidence", "seeds", "reranking", "mending"},
    "selection": {"titles", "summaries"},
}
KINDS = ("md", "csv", "tex")


def report_files(contents: Set[str]) -> tuple[str, ...]:
    """`contents` are keys of TABLES."""
    files = {"metrics.json", "provenance.json", "report.html"}
    for part in contents:
        files |= {f"tables/{name}.{kind}" for name in TABLES[part] for kind in KINDS}
        files |= {f"figures/{n}.{kind}" for n in FIGURES.get(part, ()) for kind in ("png", "pdf")}
        files |= {f"examples/{name}.{kind}" for name in EXAMPLES.get(part, ()) for kind in KINDS}
    return tuple(sorted(files))
