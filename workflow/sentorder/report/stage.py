"""The report stage: every table, figure and metric of an experiment."""

from pathlib import Path
from typing import Any

from sentorder.evaluation.rouge import KINDS
from sentorder.evaluation.summary import HEADLINE
from sentorder.report import ordering_figures, selection_figures
from sentorder.report.data_tables import data_tables, learning_curves
from sentorder.report.examples import write_generated_examples, write_ordering_examples
from sentorder.report.ordering_run import OrderingRun
from sentorder.report.ordering_tables import ordering_tables
from sentorder.report.reliability import write_reliability
from sentorder.report.selection_run import SelectionRun
from sentorder.report.selection_tables import selection_tables
from sentorder.settings import Reporting
from sentorder.storage import Format

METRICS_FILE = Format("metrics", 1)


def write_report(
    out: Path, ordering: list[dict[str, Any]], selection: list[dict[str, Any]], settings: Reporting
) -> None:
    (out / "curves").mkdir()
    metrics = {}
    if ordering:
        metrics["ordering"] = report_ordering(
            [OrderingRun(**d, settings=settings) for d in ordering], out
        )
    if selection:
        runs = [SelectionRun(**dataset, settings=settings) for dataset in selection]
        metrics["selection"] = report_selection(runs, out)
    METRICS_FILE.write_json(out / "metrics.json", metrics)


def report_ordering(runs: list[OrderingRun], out: Path) -> dict[str, Any]:
    for table in (*ordering_tables(runs), *data_tables(runs)):
        table.write(out / "tables")
    write_ordering_examples(runs, out)
    if "set" in runs[0].models:
        write_reliability(runs, out)
    curves = learning_curves(runs)
    ordering_figures.indexing_leak(runs, out / "figures")
    ordering_figures.accuracy_by_length(runs, out / "figures")
    ordering_figures.training_convergence(curves, out / "figures")
    for (dataset, scorer), curve in curves.groupby(["dataset", "scorer"]):
        curve.to_csv(out / "curves" / f"{dataset}_{scorer}.csv", index=False)
    metrics: dict[str, Any] = {run.name: {scorer: {} for scorer in run.models} for run in runs}
    for run in runs:
        for row in run.summary.query("subset == 'all' and indexing == 'shuffled'").to_dict(
            "records"
        ):
            values = {metric: round(row[metric], 4) for metric in HEADLINE}
            metrics[run.name][row["scorer"]][row["decoder"]] = values
    return metrics


def report_selection(runs: list[SelectionRun], out: Path) -> dict[str, Any]:
    for table in selection_tables(runs):
        table.write(out / "tables")
    write_generated_examples(runs, out)
    selection_figures.color_coding_convergence(runs, out / "figures")
    selection_figures.time_by_k(runs, out / "figures")
    selection_figures.cost_by_colors(runs, out / "figures")
    return {
        run.name: run.outputs.groupby("decoder")[list(KINDS)].mean().round(4).to_dict("index")
        for run in runs
    }
