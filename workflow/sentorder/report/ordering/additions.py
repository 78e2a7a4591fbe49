"""The tables that the paper lacks: our methods beside BerTSP, and its figures beside our run."""

from collections.abc import Iterator
from typing import Any

from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.summary import HEADLINE, System
from sentorder.report.names import METRICS
from sentorder.report.ordering.paper_layout import (
    OVERALL,
    Row,
    cells,
    filled,
    heading,
    own_systems,
    seeds_note,
    training_note,
)
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import published_results
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import Table, frame

NOTE = (
    "All documents, under a shuffled numbering. Bold is the best of a group, and † is better than "
    "its first row (paired test, p < 0.05). Intervals are 95%, by bootstrap."
)
PUBLISHED_NOTE = (
    "Paper is Table 3 of Keswani and Jhamtani (INLG 2021), from bert-base-uncased on their own "
    "preparation of each corpus. Intervals are 95%, by bootstrap."
)
BOUNDED = {"pmr": ".1f", "tau": ".3f"}


def additions(runs: list[OrderingRun]) -> Iterator[Table]:
    yield our_methods(runs)
    if len((beside := beside_the_paper([run for run in runs if run.paper_scorer])).rows):
        yield beside


def our_methods(runs: list[OrderingRun]) -> Table:
    groups, records = [], []
    for run in runs:
        systems = [System(run.lead, "ensemble"), System(run.lead, "lop")]
        for scorer in run.predictions:
            systems += [run.best_of(scorer), System(scorer, RERANKED)]
        systems += own_systems(run)
        systems = [system for system in dict.fromkeys(systems) if system in run.outcomes.fractions]
        rows = [Row(run.system_name(system), system, {"†": systems[0]}) for system in systems]
        shown = cells(run, rows, "all", HEADLINE)
        for line, system in zip(shown, systems, strict=True):
            line += [Cell(interval(run.measured(system), metric)) for metric in BOUNDED]
            records.append(record(run, system))
        groups.append((heading(run, "all"), shown))
    header = ["Model", *(METRICS[m] for m in HEADLINE), *(f"{METRICS[m]}, 95%" for m in BOUNDED)]
    layout = Layout(header, groups, [NOTE, *seeds_note(runs)])
    notes = [run.description for run in runs]
    return Table("additions", "Our methods beside BerTSP", frame(records), notes, layout=layout)


def beside_the_paper(runs: list[OrderingRun]) -> Table:
    groups, records = [], []
    for run in runs:
        shown = []
        for name, decoder, indexing in OVERALL:
            if (system := System(run.lead, decoder, indexing)) not in run.outcomes.fractions:
                continue
            theirs = published_results()[run.published_as or "", "all", decoder, indexing]
            ours, line = run.measured(system), [name]
            for metric, style in BOUNDED.items():
                line += [
                    f"{theirs[metric]:.2f}",
                    f"{ours[metric]:{style}} {interval(ours, metric)}",
                ]
            shown.append(list(map(Cell, line)))
            figures = record(run, system) | {f"paper_{m}": theirs[m] for m in BOUNDED}
            records.append(figures | setting_of(run))
        groups.append((heading(run, "all", run.training_percent), shown))
    header = ["Model", *(f"{METRICS[m]}, {whose}" for m in BOUNDED for whose in ("paper", "ours"))]
    layout = Layout(header, filled(groups), [PUBLISHED_NOTE, *training_note(runs)])
    notes = [run.description for run in runs]
    return Table(
        "replication", "The paper's figures and ours", frame(records), notes, layout=layout
    )


def setting_of(run: OrderingRun) -> dict[str, Any]:
    """Return what the overview of all experiments shows beside the paper's methods."""
    ours = run.best_of(run.ours)
    return {
        "label": run.title,
        "published_as": run.published_as,
        "model": run.model_name(run.lead),
        "training_percent": run.training_percent,
        "own_method": run.system_name(ours),
        **{f"own_{metric}": run.measured(ours)[metric] for metric in BOUNDED},
    }


def interval(measured: dict[str, Any], metric: str) -> str:
    low, high = (format(measured[f"{metric}_{end}"], BOUNDED[metric]) for end in ("low", "high"))
    return f"[{low}, {high}]"


def record(run: OrderingRun, system: System) -> dict[str, Any]:
    ends = (f"{metric}_{end}" for metric in BOUNDED for end in ("low", "high"))
    columns = ("dataset", *System._fields, "documents", *HEADLINE, *ends)
    measured = run.measured(system)
    return {column: measured[column] for column in columns}
