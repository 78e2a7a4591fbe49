"""The paper's Tables 2 to 6, and the full tables of metrics, paired tests and numberings."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import pandas as pd

from sentorder.decoding.decoders import BUILT_IN, PAIRWISE
from sentorder.evaluation.metrics import METRICS
from sentorder.evaluation.outcomes import HEADLINE_METRICS, System
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.report.ordering.paper_layout import ANALYSIS, CYCLIC, OVERALL, paper_layout
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import published_results
from sentorder.report.rendering.table import Table

FORMATS = {"tau": ".3f", "tau_low": ".3f", "tau_high": ".3f"}
TEST_FORMATS = {"difference": "+.3f", "low": "+.3f", "high": "+.3f", "p": ".4f"}
NUMBERING_FORMATS = {f"tau_{numbering}": ".4f" for numbering in INDEXINGS}
KEY_COLUMNS = ["dataset", "scorer", "decoder", "indexing", "documents"]
INTERVAL_NOTE = "Low and high bound a 95% bootstrap interval over documents."
TEST_NOTE = (
    "Difference is the system, under a shuffled numbering, minus the baseline. p is two-sided, "
    "from a paired randomization test, with no correction for multiple comparisons. Low and High "
    "bound the differences that this test does not reject at 0.05."
)
NUMBERING_NOTE = (
    "Changed counts the documents whose predicted order depends on the numbering. The next three "
    "columns give the cause: a tie between orders with the same score, the time limit, or a leak. "
    "Tau is over all documents."
)


def ordering_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    """Yield all the tables of this module."""
    metrics = pd.concat(run.summary for run in runs)
    title = "Every decoder under every numbering"
    yield Table("ordering", title, metrics, [INTERVAL_NOTE], FORMATS)
    yield from paper_tables(runs)
    tests = frame_or_empty([row for run in runs for row in significance_rows(run)])
    yield Table("significance", "Paired tests", tests, [TEST_NOTE], TEST_FORMATS)
    effects = frame_or_empty([row for run in runs for row in numbering_rows(run)])
    title = "The effect of the numbering"
    yield Table("numbering", title, effects, [NUMBERING_NOTE], NUMBERING_FORMATS)


def paper_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    """Yield Tables 2 to 6. They display the paper's rows, and their CSV has every decoder."""
    windows = tuple(metric for metric in METRICS if metric.startswith("window"))
    results = "Sentence ordering results on"
    split = runs[0].split
    titles = {
        "table2_cyclic": f"{results} the {split} documents whose B-TSort graph has a cycle",
        "table3_all": f"{results} all {split} documents",
        "table4_long": f"{results} documents of more than {runs[0].settings.long_above} sentences",
        "table5_ends": "The percentage of documents whose first or last sentence is correct",
        "table6_displacement": "The percentage of sentences within W places of their gold position",
    }
    for name, methods, subset, metrics in (
        ("table2_cyclic", CYCLIC, "cyclic", HEADLINE_METRICS),
        ("table3_all", OVERALL, "all", HEADLINE_METRICS),
        ("table4_long", ANALYSIS, "long", HEADLINE_METRICS),
        ("table5_ends", ANALYSIS, "all", ("first", "last")),
        ("table6_displacement", ANALYSIS, "all", windows),
    ):
        rows = pd.DataFrame([row for run in runs for row in csv_rows(run, subset, metrics)])
        if rows.empty:
            rows = pd.DataFrame(columns=[*KEY_COLUMNS, *metrics])
        notes = []
        if empty := [run.title for run in runs if run.name not in set(rows["dataset"])]:
            notes.append(f"No such documents in: {'; '.join(empty)}.")
        layout = paper_layout(runs, methods, subset, metrics)
        yield Table(name, titles[name], rows, notes, FORMATS, layout)


def frame_or_empty(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Build a data frame. With no rows, it has the columns `dataset`, `scorer` and `decoder`."""
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=KEY_COLUMNS[:3])


def numbering_rows(run: OrderingRun) -> Iterator[dict[str, Any]]:
    """Yield, for each scorer and decoder, the effect of the numbering and the tau under each."""
    taus = run.summary.query("subset == 'all'").set_index(list(System._fields))["tau"].to_dict()
    for (scorer, decoder), effect in run.numbering.items():
        by_numbering = {f"tau_{name}": taus[scorer, decoder, name] for name in INDEXINGS}
        yield {"dataset": run.name, "scorer": scorer} | effect | by_numbering


def informative_rows(run: OrderingRun) -> pd.DataFrame:
    """Return the summary without the numberings that only repeat a decoder's shuffled row.

    All three are kept for the first scorer's toposort, any decoder that leaks, and a user's own.
    """
    summary = run.summary
    leaking = {(summary["scorer"].iloc[0], "toposort")}
    leaking |= {key for key, effect in run.numbering.items() if effect["leaks"]}
    systems = map(System._make, summary[list(System._fields)].itertuples(index=False))
    rows = summary[[s.is_fair or s[:2] in leaking or s.decoder not in BUILT_IN for s in systems]]
    return pd.concat(group for _, group in rows.groupby(["scorer", "decoder"], sort=False))


def csv_rows(run: OrderingRun, subset: str, metrics: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """Yield a dataset's rows for the CSV file of a paper's table, with the published figures."""
    for summary in informative_rows(run).to_dict("records"):
        if summary["subset"] != subset:
            continue
        row = {column: summary[column] for column in (*KEY_COLUMNS, *metrics)}
        if "tau" in metrics:
            row["tau_interval"] = f"[{summary['tau_low']:.3f}, {summary['tau_high']:.3f}]"
        if run.published_as and summary["scorer"] == run.paper_scorer:
            key = (run.published_as, subset, summary["decoder"], summary["indexing"])
            paper = published_results().get(key, {})
            row |= {f"paper_{metric}": paper.get(metric) for metric in metrics}
        if percent := run.training_percent(summary["scorer"]):
            row["training_percent"] = percent
        yield row


def significance_rows(run: OrderingRun) -> Iterator[dict[str, Any]]:
    """Yield the paired tests of each shuffled or imported system against each of its baselines."""
    for system in run.outcomes.fractions:
        if not system.is_fair:
            continue
        for baseline in dict.fromkeys(baselines(system, run)):
            if baseline != system and run.has(baseline):
                for test in run.outcomes.compare(system, baseline):
                    yield {"dataset": run.name} | test


def baselines(system: System, run: OrderingRun) -> Iterator[System]:
    """Yield the systems to test a system against. Some may repeat, or may not have been run.

    Every other decoder is tested against toposort, and `joint` also against the paper's scorer.
    Reranking and a user's decoders are tested against `ensemble`, `lop` and `joint`. A user's
    results are also tested against the scorers listed before them, and each scorer is tested
    against the experiment's baseline.
    """
    scorer = system.scorer if system.scorer in run.scores else run.first_scorer
    if system.decoder != "toposort":
        yield from (System(scorer, "toposort", name) for name in ("shuffled", "reverse"))
    if system.decoder == "joint":
        paper_scorers = (name for name in run.trained if run.scorers[name].is_bertsp)
        yield from (System(name, d) for name in paper_scorers for d in ("ensemble", "lop"))
    if system.decoder not in PAIRWISE:
        yield from (System(scorer, decoder) for decoder in ("ensemble", "lop", "joint"))
    if system == run.compared_system(system.scorer):
        yield run.baseline
    if system.scorer not in run.trained:
        yield System(run.first_scorer, system.decoder)
        if system == run.default_system(system.scorer):
            earlier_scorers = takewhile(lambda name: name != system.scorer, run.scorers)
            yield from map(run.default_system, earlier_scorers)
