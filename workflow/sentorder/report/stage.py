"""The report stage: every table, figure and metric of an experiment."""

from pathlib import Path
from typing import Any

from sentorder.evaluation.summary import HEADLINE
from sentorder.report.data_tables import data_tables, learning_curves
from sentorder.report.examples import write_examples
from sentorder.report.ordering_figures import (
    accuracy_by_length,
    indexing_leak,
    training_convergence,
)
from sentorder.report.ordering_tables import ordering_tables
from sentorder.report.run import DatasetRun
from sentorder.settings import Reporting
from sentorder.storage import Format

METRICS_FILE = Format("metrics", 1)


def write_report(out: Path, datasets: list[dict[str, Any]], settings: Reporting) -> None:
    runs = [DatasetRun(**dataset, settings=settings) for dataset in datasets]
    for table in (*ordering_tables(runs), *data_tables(runs)):
        table.write(out / "tables")
    write_examples(runs, out)
    curves = learning_curves(runs)
    indexing_leak(runs, out / "figures")
    accuracy_by_length(runs, out / "figures")
    training_convergence(curves, out / "figures")
    (out / "curves").mkdir()
    for (dataset, scorer), curve in curves.groupby(["dataset", "scorer"]):
        curve.dropna(axis=1).to_csv(out / "curves" / f"{dataset}_{scorer}.csv", index=False)
    metrics = {"ordering": {run.name: headline_metrics(run) for run in runs}}
    METRICS_FILE.write_json(out / "metrics.json", metrics)


def headline_metrics(run: DatasetRun) -> dict[str, Any]:
    metrics: dict[str, Any] = {}
    for row in run.summary.query("subset == 'all' and indexing == 'shuffled'").to_dict("records"):
        values = {metric: round(row[metric], 4) for metric in HEADLINE}
        metrics.setdefault(row["scorer"], {})[row["decoder"]] = values
    return metrics
