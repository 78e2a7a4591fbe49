"""The report stage: every table, figure and metric of an experiment."""

from pathlib import Path
from typing import Any

from sentorder.evaluation.rouge import KINDS
from sentorder.evaluation.summary import HEADLINE
from sentorder.report import ordering_figures, selection_figures
from sentorder.report.data_tables import data_tables, learning_curves
from sentorder.report.examples import generated_examples, ordering_examples
from sentorder.report.ordering_run import OrderingRun
from sentorder.report.ordering_tables import ordering_tables
from sentorder.report.page import write_page
from sentorder.report.reliability import reliability
from sentorder.report.seeds import seeds_table
from sentorder.report.selection_run import SelectionRun
from sentorder.report.selection_tables import selection_tables
from sentorder.report.table import Table
from sentorder.settings import Reporting
from sentorder.storage import Format

METRICS_FILE = Format("metrics", 1)


def write_report(
    out: Path,
    ordering: list[dict[str, Any]],
    selection: list[dict[str, Any]],
    settings: Reporting,
    experiment: str,
    note: str,
) -> None:
    orders = [OrderingRun(**dataset, settings=settings) for dataset in ordering]
    paths = [SelectionRun(**dataset, settings=settings) for dataset in selection]
    (out / "curves").mkdir()
    tables, metrics, generated = [], {}, list(generated_examples(paths))
    if orders:
        tables += report_ordering(orders, out)
        metrics["ordering"] = {run.name: ordering_metrics(run) for run in orders}
    if paths:
        tables += report_selection(paths, out)
        metrics["selection"] = {run.name: selection_metrics(run) for run in paths}
    for folder, group in (("tables", tables), ("examples", generated)):
        for table in group:
            table.write(out / folder)
    write_page(out, {"experiment": experiment, "note": note}, orders, paths, tables, generated)
    METRICS_FILE.write_json(out / "metrics.json", metrics)


def report_ordering(runs: list[OrderingRun], out: Path) -> list[Table]:
    """Write the figures, curves and examples, and return the tables."""
    examples, quoted = ordering_examples(runs)
    quoted.write(out / "examples")
    curves = learning_curves(runs)
    ordering_figures.indexing_leak(runs, out / "figures")
    ordering_figures.accuracy_by_length(runs, out / "figures")
    ordering_figures.training_convergence(curves, out / "figures")
    for (dataset, scorer), curve in curves.groupby(["dataset", "scorer"]):
        curve.to_csv(out / "curves" / f"{dataset}_{scorer}.csv", index=False)
    tables = [*ordering_tables(runs), examples, *data_tables(runs)]
    tables += [reliability(runs, out / "figures")] if "set" in runs[0].models else []
    return tables + ([seeds_table(runs)] if runs[0].seeds else [])


def report_selection(runs: list[SelectionRun], out: Path) -> list[Table]:
    selection_figures.color_coding_convergence(runs, out / "figures")
    selection_figures.time_by_k(runs, out / "figures")
    selection_figures.cost_by_colors(runs, out / "figures")
    return list(selection_tables(runs))


def ordering_metrics(run: OrderingRun) -> dict[str, Any]:
    metrics: dict[str, Any] = {scorer: {} for scorer in run.models}
    for row in run.summary.query("subset == 'all' and indexing == 'shuffled'").to_dict("records"):
        metrics[row["scorer"]][row["decoder"]] = {name: round(row[name], 4) for name in HEADLINE}
    return metrics


def selection_metrics(run: SelectionRun) -> dict[str, Any]:
    return run.outputs.groupby("decoder")[list(KINDS)].mean().round(4).to_dict("index")
