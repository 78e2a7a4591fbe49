"""The report stage: the tables and figures of each task, and then the page that shows them all."""

from pathlib import Path
from typing import Any

from sentorder.evaluation.settings import Reporting
from sentorder.evaluation.summary import HEADLINE
from sentorder.generation.rouge import KINDS
from sentorder.report import ordering_figures, selection_figures
from sentorder.report.additions import additions
from sentorder.report.data_tables import data_tables, learning_curves
from sentorder.report.examples import NOTE, generated_examples, ordering_examples, samples
from sentorder.report.findings import ordering_findings, selection_findings
from sentorder.report.mending import mending_tables
from sentorder.report.ordering_claims import ordering_claims
from sentorder.report.ordering_run import OrderingRun
from sentorder.report.ordering_tables import ordering_tables
from sentorder.report.page import (
    METRICS_FILE,
    SECTION_FILE,
    read_section,
    write_page,
    write_section,
)
from sentorder.report.reliability import confident_scorers, reliability
from sentorder.report.reranking import reranking_tables
from sentorder.report.seeds import seeds_table
from sentorder.report.selection_claims import selection_claims
from sentorder.report.selection_run import SelectionRun
from sentorder.report.selection_tables import selection_tables
from sentorder.report.table import Table

__all__ = ["METRICS_FILE"]


def write_report(
    out: Path,
    ordering: list[dict[str, Any]],
    selection: list[dict[str, Any]],
    settings: Reporting,
    experiment: str,
    note: str,
) -> None:
    """Write both tasks and the page into one folder."""
    sections = []
    for task, datasets in {"ordering": ordering, "selection": selection}.items():
        if datasets:
            TASKS[task](out, datasets, settings)
            sections.append(read_section(out))
            (out / SECTION_FILE).unlink()
    write_page(out, {"experiment": experiment, "note": note}, sections)


def write_ordering(out: Path, datasets: list[dict[str, Any]], settings: Reporting) -> None:
    runs = [OrderingRun(**dataset, settings=settings) for dataset in datasets]
    write_section(
        out,
        report_ordering(runs, out),
        [],
        findings=[(run.title, list(ordering_findings(run)), run.provenance) for run in runs],
        metrics={"ordering": {run.name: ordering_metrics(run) for run in runs}},
        samples=[sample for run in runs for sample in samples(run)],
        samples_note=[NOTE],
    )


def write_selection(out: Path, datasets: list[dict[str, Any]], settings: Reporting) -> None:
    runs = [SelectionRun(**dataset, settings=settings) for dataset in datasets]
    write_section(
        out,
        report_selection(runs, out),
        list(generated_examples(runs)),
        findings=[(run.title, list(selection_findings(run)), run.provenance) for run in runs],
        metrics={"selection": {run.name: selection_metrics(run) for run in runs}},
    )


TASKS = {"ordering": write_ordering, "selection": write_selection}


def report_ordering(runs: list[OrderingRun], out: Path) -> list[Table]:
    """Write the figures, curves and examples, and return the tables."""
    examples, quoted = ordering_examples(runs)
    quoted.write(out / "examples")
    if scored := [run for run in runs if run.scores]:
        ordering_figures.indexing_leak(scored, out / "figures")
    ordering_figures.accuracy_by_length(runs, out / "figures")
    if len(curves := learning_curves(runs)):
        ordering_figures.training_convergence(
            curves, out / "figures", {r.name: r.title for r in runs}
        )
        (out / "curves").mkdir(exist_ok=True)
        for (dataset, scorer), curve in curves.groupby(["dataset", "scorer"]):
            curve.to_csv(out / "curves" / f"{dataset}_{scorer}.csv", index=False)
    tables = [*ordering_claims(runs), *ordering_tables(runs), examples, *data_tables(runs)]
    tables += additions(runs)
    tables += [reliability(runs, out / "figures")] if any(map(confident_scorers, runs)) else []
    tables += reranking_tables(runs) + mending_tables(runs)
    seeded = [run for run in runs if run.seeds]
    return tables + ([seeds_table(seeded)] if seeded else [])


def report_selection(runs: list[SelectionRun], out: Path) -> list[Table]:
    selection_figures.color_coding_convergence(runs, out / "figures")
    selection_figures.time_by_k(runs, out / "figures")
    selection_figures.cost_by_colors(runs, out / "figures")
    return [*selection_claims(runs), *selection_tables(runs)]


def ordering_metrics(run: OrderingRun) -> dict[str, Any]:
    metrics: dict[str, Any] = {scorer: {} for scorer in run.predictions}
    fair = run.summary.query("subset == 'all' and indexing in ('shuffled', 'given')")
    for row in fair.to_dict("records"):
        metrics[row["scorer"]][row["decoder"]] = {name: round(row[name], 4) for name in HEADLINE}
    return metrics


def selection_metrics(run: SelectionRun) -> dict[str, Any]:
    return run.outputs.groupby("decoder")[list(KINDS)].mean().round(4).to_dict("index")
