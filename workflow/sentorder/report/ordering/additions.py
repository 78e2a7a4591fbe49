"""Two tables that the paper lacks: our methods beside BerTSP, and its figures beside our run."""

from collections.abc import Iterator
from typing import Any

from sentorder.decoding.decoders import RERANKED, THOROUGH
from sentorder.evaluation.outcomes import HEADLINE_METRICS, System
from sentorder.report.names import METRIC_NAMES
from sentorder.report.ordering.paper_layout import (
    OVERALL,
    Row,
    group_heading,
    metric_cells,
    seeds_note,
    training_note,
    user_decoder_systems,
    without_empty_groups,
)
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import published_results
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import Table, make_frame

ADDITIONS_NOTE = (
    "All documents, under a shuffled numbering. Each row names a scorer and a decoder, and two "
    "rows may differ in both. Bold marks the best figure of a group, and † is significantly better "
    "than its first row (paired test, p < 0.05). Intervals are 95% bootstrap intervals."
)
REPLICATION_NOTE = (
    "The paper's figures are from Table 3 of Keswani and Jhamtani (INLG 2021), who used "
    "bert-base-uncased on their own preparation of each corpus. Intervals are 95% bootstrap "
    "intervals."
)
INTERVAL_FORMATS = {"pmr": ".1f", "tau": ".3f"}  # the metrics that are shown with an interval


def addition_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    """Yield `additions`, and `replication` if a dataset is comparable with the paper's."""
    yield additions_table(runs)
    replication = replication_table([run for run in runs if run.paper_scorer])
    if len(replication.rows):
        yield replication


def additions_table(runs: list[OrderingRun]) -> Table:
    """Return the table of our methods and a user's, each tested against the baseline."""
    groups = []
    records = []
    for run in runs:
        systems = [run.baseline]
        for scorer in run.scorers:
            systems += [run.compared_system(scorer), run.default_system(scorer)]
            systems += [System(scorer, RERANKED), System(scorer, THOROUGH)]
        systems += user_decoder_systems(run, run.first_scorer)
        systems = [system for system in dict.fromkeys(systems) if run.has(system)]
        rows = [Row(run.system_name(system), system, {"†": systems[0]}) for system in systems]
        lines = metric_cells(run, rows, "all", HEADLINE_METRICS)
        for line, system in zip(lines, systems, strict=True):
            values = run.system_metrics(system)
            line += [Cell(format_interval(values, metric)) for metric in INTERVAL_FORMATS]
            records.append(csv_record(run, system))
        groups.append((group_heading(run, "all"), lines))
    header = ["Model", *(METRIC_NAMES[metric] for metric in HEADLINE_METRICS)]
    header += [f"{METRIC_NAMES[metric]}, 95%" for metric in INTERVAL_FORMATS]
    layout = Layout(header, groups, [ADDITIONS_NOTE, *seeds_note(runs)])
    title = "Our methods beside BerTSP"
    return Table("additions", title, make_frame(records), layout=layout)


def replication_table(runs: list[OrderingRun]) -> Table:
    """Return the table of the paper's PMR and tau beside ours, for each of its methods."""
    groups = []
    records = []
    for run in runs:
        lines = []
        for name, decoder, numbering in OVERALL:
            system = System(run.first_scorer, decoder, numbering)
            if not run.has(system):
                continue
            paper = published_results()[run.published_as or "", "all", decoder, numbering]
            ours = run.system_metrics(system)
            line = [name]
            for metric, number_format in INTERVAL_FORMATS.items():
                line.append(f"{paper[metric]:.2f}")
                line.append(f"{ours[metric]:{number_format}} {format_interval(ours, metric)}")
            lines.append(list(map(Cell, line)))
            paper_columns = {f"paper_{metric}": paper[metric] for metric in INTERVAL_FORMATS}
            records.append(csv_record(run, system) | paper_columns | overview_columns(run))
        groups.append((group_heading(run, "all", run.first_scorer), lines))
    header = ["Model"]
    for metric in INTERVAL_FORMATS:
        header += [f"{METRIC_NAMES[metric]}, paper", f"{METRIC_NAMES[metric]}, ours"]
    layout = Layout(header, without_empty_groups(groups), [REPLICATION_NOTE, *training_note(runs)])
    title = "The paper's figures and ours"
    return Table("replication", title, make_frame(records), layout=layout)


def overview_columns(run: OrderingRun) -> dict[str, Any]:
    """Return the columns of `replication.csv` that describe the dataset, model and our method."""
    system = run.default_system(run.headline_scorer)
    return {
        "label": run.title,
        "published_as": run.published_as,
        "model": run.scorers[run.first_scorer].model_name,
        "training_percent": run.training_percent(run.first_scorer),
        "own_method": run.system_name(system),
        **{f"own_{metric}": run.system_metrics(system)[metric] for metric in INTERVAL_FORMATS},
    }


def format_interval(values: dict[str, Any], metric: str) -> str:
    """Format a metric's 95% interval as "[low, high]"."""
    number_format = INTERVAL_FORMATS[metric]
    low = format(values[f"{metric}_low"], number_format)
    high = format(values[f"{metric}_high"], number_format)
    return f"[{low}, {high}]"


def csv_record(run: OrderingRun, system: System) -> dict[str, Any]:
    """Return a system's headline metrics and intervals, as a row of a CSV file."""
    bounds = (f"{metric}_{end}" for metric in INTERVAL_FORMATS for end in ("low", "high"))
    columns = ("dataset", *System._fields, "documents", *HEADLINE_METRICS, *bounds)
    values = run.system_metrics(system)
    return {column: values[column] for column in columns}
