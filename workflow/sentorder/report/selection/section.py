"""Write the report's section on titles and summaries: its tables, figures and findings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from sentorder.generation.rouge import ROUGE_TYPES
from sentorder.report.names import with_display_names
from sentorder.report.page import table_for_page, write_section
from sentorder.report.rendering import Origin
from sentorder.report.rendering.figure import FigureWriter
from sentorder.report.rendering.table import Table
from sentorder.report.selection import figures
from sentorder.report.selection.claims import selection_claims
from sentorder.report.selection.run import SelectionRun
from sentorder.report.selection.tables import BASELINES, selection_tables, significance_rows
from sentorder.report.verdicts import claims_summary_table, describe_difference

BASELINE_NAMES = {"tf_idf": "top TF-IDF words", "lead": "lead sentences"}
MAX_EXAMPLES = 20
EXAMPLE_COLUMNS = ("reference", "exact", "reranked", "reranked_default_length")


def write_selection(out: Path, datasets: list[dict[str, Any]], origin: Origin) -> None:
    """Write the section into `out`. Each dataset has the fields of a `SelectionRun`."""
    runs = TypeAdapter(list[SelectionRun]).validate_python(datasets)
    writer = FigureWriter(out / "figures", origin)
    figures.plot_color_coding_convergence(runs, writer)
    figures.plot_time_by_k(runs, writer)
    figures.plot_cost_by_colors(runs, writer)
    claims = selection_claims(runs)
    sources = [run.description for run in runs]
    tables = [*(table.with_sources(sources) for table in claims), *selection_tables(runs)]
    labels = {run.name: run.title for run in runs}
    write_section(
        out,
        origin,
        [with_display_names(table, labels, {}) for table in tables],
        [with_display_names(table, labels, {}) for table in example_tables(runs)],
        findings=[(run.title, list(selection_findings(run)), run.description) for run in runs],
        claims=[table_for_page(claims_summary_table(table)) for table in claims],
        metrics={"selection": {run.name: headline_metrics(run) for run in runs}},
    )


def headline_metrics(run: SelectionRun) -> dict[str, Any]:
    """Return the mean ROUGE scores of each decoder and baseline."""
    return run.outputs.groupby("decoder")[list(ROUGE_TYPES)].mean().round(4).to_dict("index")


def selection_findings(run: SelectionRun) -> Iterator[str]:
    """Yield one sentence on ROUGE against the baseline, and one on the decoders."""
    exact = run.rows_of("exact")
    baseline = BASELINES[run.task]
    tests = {(t["baseline"], t["metric"]): t for t in significance_rows(run)}
    yield (
        f"The {len(exact):,} {run.task} reach ROUGE-L {exact['rouge_l'].mean():.3f}. The "
        f"{BASELINE_NAMES[baseline]} reach {run.rows_of(baseline)['rouge_l'].mean():.3f}; "
        f"{describe_difference(tests[baseline, 'rouge_l'])}."
    )
    exact_ms = 1000 * exact["seconds"].median()
    ilp_ms = 1000 * run.rows_of("ilp")["seconds"].median()
    yield (
        f"The exact decoder proves the optimum of {exact['optimal'].mean():.0%} of the graphs, in "
        f"a median of {exact_ms:.2f} ms, where the ILP takes {ilp_ms:,.0f} ms. Color-coding finds "
        f"{run.rows_of('color_coding')['found'].mean():.0%} of the optima."
    )


def example_tables(runs: list[SelectionRun]) -> Iterator[Table]:
    """Yield, for each task, a table of the first generated texts beside their references."""
    rows_by_task: dict[str, list[dict[str, str]]] = {}
    for run in runs:
        for source_id, texts in list(run.texts.items())[:MAX_EXAMPLES]:
            shown = {method: text for method, text in texts.items() if method in EXAMPLE_COLUMNS}
            row = {"dataset": run.name, "id": source_id} | shown
            rows_by_task.setdefault(run.task, []).append(row)
    for task, rows in rows_by_task.items():
        yield Table(task, f"The first {task} of each dataset", pd.DataFrame(rows))
