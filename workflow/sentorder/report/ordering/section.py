"""All that the report says of sentence ordering."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from sentorder.evaluation.summary import HEADLINE
from sentorder.report.ordering import figures
from sentorder.report.ordering.additions import additions
from sentorder.report.ordering.claims import ordering_claims
from sentorder.report.ordering.data_tables import data_tables, learning_curves
from sentorder.report.ordering.examples import NOTE, ordering_examples, samples
from sentorder.report.ordering.findings import ordering_findings
from sentorder.report.ordering.mending import mending_tables
from sentorder.report.ordering.reliability import confident_scorers, reliability
from sentorder.report.ordering.reranking import reranking_tables
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.ordering.seeds import seeds_tables
from sentorder.report.ordering.tables import ordering_tables
from sentorder.report.page import write_section
from sentorder.report.rendering.figure import Gallery
from sentorder.report.rendering.table import Table


def write_ordering(out: Path, datasets: list[dict[str, Any]], origin: str) -> None:
    runs = TypeAdapter(list[OrderingRun]).validate_python(datasets)
    write_section(
        out,
        origin,
        report_ordering(runs, out, origin),
        [],
        findings=[(run.title, list(ordering_findings(run)), run.description) for run in runs],
        metrics={"ordering": {run.name: ordering_metrics(run) for run in runs}},
        samples=[sample for run in runs for sample in samples(run)],
        samples_note=[NOTE],
    )


def report_ordering(runs: list[OrderingRun], out: Path, origin: str) -> list[Table]:
    """Write the figures, curves and examples, and return the tables."""
    examples, quoted = ordering_examples(runs)
    if any(run.texts for run in runs):
        quoted.write(out / "examples", origin)
    gallery = Gallery(out / "figures", origin)
    if scored := [run for run in runs if run.scores]:
        figures.indexing_leak(scored, gallery)
    figures.accuracy_by_length(runs, gallery)
    if len(curves := learning_curves(runs)):
        figures.training_convergence(curves, gallery, {r.name: r.title for r in runs})
        (out / "curves").mkdir(exist_ok=True)
        for (dataset, scorer), curve in curves.groupby(["dataset", "scorer"]):
            curve.to_csv(out / "curves" / f"{dataset}_{scorer}.csv", index=False)
    tables = [*ordering_claims(runs), *ordering_tables(runs), examples, *data_tables(runs)]
    tables += additions(runs)
    tables += [reliability(runs, gallery)] if any(map(confident_scorers, runs)) else []
    tables += reranking_tables(runs) + mending_tables(runs)
    return [*tables, *seeds_tables(runs)]


def ordering_metrics(run: OrderingRun) -> dict[str, Any]:
    """Return the headline metrics by scorer, decoder and numbering. Only toposort has all three."""
    metrics: dict[str, Any] = {scorer: {} for scorer in run.predictions}
    chosen = "subset == 'all' and (indexing in ('shuffled', 'given') or decoder == 'toposort')"
    for row in run.summary.query(chosen).to_dict("records"):
        by_numbering = metrics[row["scorer"]].setdefault(row["decoder"], {})
        by_numbering[row["indexing"]] = {name: round(row[name], 4) for name in HEADLINE}
    return metrics
