"""The tables of sentence ordering: the paper's Tables 2 to 6, and ours around them."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import pandas as pd

from sentorder.decoding.decoders import BUILT_IN, PAIRWISE
from sentorder.evaluation.metrics import METRICS
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.evaluation.summary import HEADLINE, System
from sentorder.report.ordering.paper_layout import ANALYSIS, CYCLIC, OVERALL, paper_layout
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import published_results
from sentorder.report.rendering.table import Table
from sentorder.scoring.scorers import SCORERS

FORMATS = {"tau": ".3f", "tau_low": ".3f", "tau_high": ".3f"}
IDENTITY = ["dataset", "scorer", "decoder", "indexing", "documents"]
NUMBERING_NOTE = (
    "Each decoder is given each numbering as it is. changed counts the documents whose order "
    "varies with it: at a time limit, among ties (orders of the same score), or else by "
    "leaks. The taus are over all documents."
)


def ordering_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    notes = [run.description for run in runs]
    long_above = runs[0].settings.long_above
    everything = pd.concat(run.summary for run in runs)
    interval_note = "low and high bound a 95% bootstrap interval over documents."
    yield Table(
        "ordering",
        "Every decoder under every indexing",
        everything,
        [interval_note, *notes],
        FORMATS,
    )
    windows = tuple(metric for metric in METRICS if metric.startswith("window"))
    long = f"Documents of more than {long_above} sentences"
    for name, title, methods, subset, metrics in (
        ("table2_cyclic", "Documents whose B-TSort graph has a cycle", CYCLIC, "cyclic", HEADLINE),
        ("table3_all", "All documents", OVERALL, "all", HEADLINE),
        ("table4_long", long, ANALYSIS, "long", HEADLINE),
        ("table5_ends", "First and last sentences", ANALYSIS, "all", ("first", "last")),
        ("table6_displacement", "Sentences within W places of their own", ANALYSIS, "all", windows),
    ):
        rows = pd.DataFrame([row for run in runs for row in paper_rows(run, subset, metrics)])
        rows = rows if len(rows) else pd.DataFrame(columns=[*IDENTITY, *metrics])
        lacking = [run.title for run in runs if run.name not in set(rows["dataset"])]
        extra = [f"No such documents in: {'; '.join(lacking)}."] * bool(lacking)
        layout = paper_layout(runs, methods, subset, metrics)
        yield Table(name, title, rows, [*extra, *notes], FORMATS, layout)
    test_note = (
        "difference is the system under the shuffled indexing minus the baseline. p is two-sided, "
        "from a paired randomisation test, and is not corrected for the number of tests. low and "
        "high bound the differences that this test does not reject at 0.05."
    )
    yield Table(
        "significance",
        "Paired tests",
        table_of([row for run in runs for row in comparisons(run)]),
        [test_note, *notes],
        {"difference": "+.3f", "low": "+.3f", "high": "+.3f", "p": ".4f"},
    )
    yield Table(
        "numbering",
        "What the numbering changes",
        table_of([row for run in runs for row in numbering_rows(run)]),
        [NUMBERING_NOTE, *notes],
        {f"tau_{indexing}": ".4f" for indexing in INDEXINGS},
    )


def table_of(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=IDENTITY[:3])


def numbering_rows(run: OrderingRun) -> Iterator[dict[str, Any]]:
    taus = run.summary.query("subset == 'all'").set_index(list(System._fields))["tau"].to_dict()
    for (scorer, decoder), effect in run.numbering.items():
        by_indexing = {f"tau_{name}": taus[scorer, decoder, name] for name in INDEXINGS}
        yield {"dataset": run.name, "scorer": scorer} | effect | by_indexing


def shown_systems(summary: pd.DataFrame, run: OrderingRun | None = None) -> pd.DataFrame:
    """Keep the row that a user gets, and the others for the baseline and whatever may leak."""
    leaky = {(summary["scorer"].iloc[0], "toposort")}
    leaky |= {key for key, effect in run.numbering.items() if effect["leaks"]} if run else set()
    systems = map(System._make, summary[list(System._fields)].itertuples(index=False))
    rows = summary[[s.is_fair or s[:2] in leaky or s.decoder not in BUILT_IN for s in systems]]
    return pd.concat(group for _, group in rows.groupby(["scorer", "decoder"], sort=False))


def paper_rows(run: OrderingRun, subset: str, metrics: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    for row in shown_systems(run.summary, run).to_dict("records"):
        if row["subset"] != subset:
            continue
        ours = {column: row[column] for column in (*IDENTITY, *metrics)}
        if "tau" in metrics:
            ours["tau_interval"] = f"[{row['tau_low']:.3f}, {row['tau_high']:.3f}]"
        if run.published_as and row["scorer"] == run.paper_scorer:
            key = (run.published_as, subset, row["decoder"], row["indexing"])
            theirs = published_results().get(key, {})
            ours |= {f"paper_{metric}": theirs.get(metric) for metric in metrics}
            ours |= {"training_percent": run.training_percent} if run.training_percent else {}
        yield ours


def comparisons(run: OrderingRun) -> Iterator[dict[str, Any]]:
    for system in (system for system in run.outcomes.fractions if system.is_fair):
        for baseline in dict.fromkeys(baselines(system, run)):
            if baseline != system and baseline in run.outcomes.fractions:
                tests = run.outcomes.compare(system, baseline)
                yield from ({"dataset": run.name} | test for test in tests)


def baselines(system: System, run: OrderingRun) -> Iterator[System]:
    scorer = system.scorer if system.scorer in run.scores else run.lead
    if system.decoder != "toposort":
        yield from (System(scorer, "toposort", name) for name in ("shuffled", "reverse"))
    if system.decoder == "joint":
        papers = (name for name, kind in SCORERS.items() if kind.is_papers)
        yield from (System(name, decoder) for name in papers for decoder in ("ensemble", "lop"))
    if system.decoder not in PAIRWISE:
        yield from (System(scorer, decoder) for decoder in ("ensemble", "lop", "joint"))
    if system.scorer in run.own:
        yield System(run.lead, system.decoder)
        if system == run.best_of(system.scorer):
            yield from map(run.best_of, takewhile(system.scorer.__ne__, run.predictions))
