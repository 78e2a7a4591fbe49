"""Write the report's section on sentence ordering: its tables, figures and findings."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from sentorder.evaluation.outcomes import HEADLINE_METRICS
from sentorder.report.names import with_display_names
from sentorder.report.ordering import figures
from sentorder.report.ordering.additions import addition_tables
from sentorder.report.ordering.claims import ordering_claims
from sentorder.report.ordering.comparison import comparison_tables
from sentorder.report.ordering.data_tables import data_tables, learning_curves
from sentorder.report.ordering.examples import EXAMPLES_NOTE, example_tables, page_samples
from sentorder.report.ordering.findings import ordering_findings
from sentorder.report.ordering.mending import mending_tables
from sentorder.report.ordering.reliability import report_reliability, scorers_with_confidence
from sentorder.report.ordering.reranking import reranking_tables
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.ordering.seeds import seeds_tables
from sentorder.report.ordering.tables import ordering_tables
from sentorder.report.ordering.training_figures import (
    plot_accuracy_by_pairs,
    plot_training_convergence,
)
from sentorder.report.page import table_for_page, write_section
from sentorder.report.rendering import Origin
from sentorder.report.rendering.figure import FigureWriter
from sentorder.report.verdicts import claims_summary_table


def write_ordering(out: Path, datasets: list[dict[str, Any]], origin: Origin) -> None:
    """Write the section into `out`. Each dataset has the fields of an `OrderingRun`."""
    runs = TypeAdapter(list[OrderingRun]).validate_python(datasets)
    writer = FigureWriter(out / "figures", origin)
    write_figures(runs, writer)
    write_curves(runs, out / "curves")
    examples, examples_with_text = example_tables(runs)
    if any(run.texts for run in runs):
        examples_with_text.write(out / "examples", origin)

    claims = ordering_claims(runs)
    tables = [*claims, *ordering_tables(runs), examples, *data_tables(runs)]
    tables += [*comparison_tables(runs), *addition_tables(runs)]
    if any(map(scorers_with_confidence, runs)):
        tables.append(report_reliability(runs, writer))
    tables += [*reranking_tables(runs), *mending_tables(runs), *seeds_tables(runs)]

    dataset_labels = {run.name: run.title for run in runs}
    scorer_labels = shared_scorer_labels(runs)
    sources = [run.description for run in runs]
    write_section(
        out,
        origin,
        [
            with_display_names(t, dataset_labels, scorer_labels).with_sources(sources)
            for t in tables
        ],
        [],
        findings=[(run.title, list(ordering_findings(run)), run.description) for run in runs],
        claims=[table_for_page(claims_summary_table(table)) for table in claims],
        metrics={"ordering": {run.name: headline_metrics(run) for run in runs}},
        samples=[sample for run in runs for sample in page_samples(run)],
        samples_note=[EXAMPLES_NOTE],
    )


def shared_scorer_labels(runs: list[OrderingRun]) -> dict[str, str]:
    """Return each scorer's label, or its name if the datasets give it different labels."""
    labels: dict[str, str] = {}
    for run in runs:
        for name, scorer in run.scorers.items():
            labels[name] = scorer.label if labels.get(name, scorer.label) == scorer.label else name
    return labels


def write_figures(runs: list[OrderingRun], writer: FigureWriter) -> None:
    """Write the figures of the numbering, of accuracy by length, and of training."""
    if scored := [run for run in runs if run.scores]:
        figures.plot_indexing_leak(scored, writer)
    figures.plot_accuracy_by_length(runs, writer)
    plot_training_convergence(runs, writer)
    plot_accuracy_by_pairs(runs, writer)


def write_curves(runs: list[OrderingRun], folder: Path) -> None:
    """Write each model's learning curve as a CSV file, for `dvc plots`."""
    curves = learning_curves(runs)
    if curves.empty:
        return
    folder.mkdir(exist_ok=True)
    for (dataset, scorer), curve in curves.groupby(["dataset", "scorer"]):
        curve.to_csv(folder / f"{dataset}_{scorer}.csv", index=False)


def headline_metrics(run: OrderingRun) -> dict[str, Any]:
    """Return the headline metrics on all documents, nested by scorer, decoder and numbering.

    Toposort has every numbering. Other decoders have only the shuffled or given one.
    """
    metrics: dict[str, Any] = {scorer: {} for scorer in run.scorers}
    query = "subset == 'all' and (indexing in ('shuffled', 'given') or decoder == 'toposort')"
    for row in run.summary.query(query).to_dict("records"):
        by_numbering = metrics[row["scorer"]].setdefault(row["decoder"], {})
        by_numbering[row["indexing"]] = {name: round(row[name], 4) for name in HEADLINE_METRICS}
    return metrics
