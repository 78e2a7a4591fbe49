"""The tables that describe data and training: Table 8, what was dropped, cycles and curves."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sentorder.corpora.documents import SPLITS
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import CYCLIC_PERCENT, SIZES
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import Table, frame

DROPPED_NOTE = (
    "marked counts documents with marks of position, which drops none. leaked counts those removed "
    "from train because dev or test has them, or from dev because test has them."
)
GRAPH_NOTE = (
    "A document is cyclic if its toposort graph has a cycle. A pair is neutral if both of its "
    "directions score above 0.5."
)


def data_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    notes = [run.description for run in runs]
    described = list(map(sizes, runs))
    lines = [
        [run.title, f"{row['mean_length']:.1f}", *(f"{row[split]:,}" for split in SPLITS)]
        for run, row in zip(runs, described, strict=True)
    ]
    header = ["Dataset", "Mean Length", *map(str.capitalize, SPLITS)]
    layout = Layout(header, [("", [list(map(Cell, line)) for line in lines])], [])
    yield Table("table8_datasets", "The datasets", frame(described), notes, layout=layout)
    dropped = frame(
        {"dataset": run.name, "split": split} | tally
        for run in runs
        for split, tally in run.counts.items()
        if tally["read"]
    )
    kept_last = sorted(dropped.columns, key=lambda name: name in ("documents", "sentences"))
    yield Table("dropped", "Documents read and dropped", dropped[kept_last], [DROPPED_NOTE, *notes])
    graphs = [row for run in runs for row in graph_shares(run)]
    if graphs:
        yield Table("graphs", "Cycles and neutral pairs", frame(graphs), [GRAPH_NOTE, *notes])
    if len(curves := learning_curves(runs)):
        formats = {"train_loss": ".4f", "dev_loss": ".4f"}
        yield Table("training", "Learning curves", curves, notes, formats)


def sizes(run: OrderingRun) -> dict[str, Any]:
    documents = {split: tally["documents"] for split, tally in run.counts.items()}
    added = run.outcomes.documents[run.lead]["sentences"][~run.members("all")].astype(int)
    documents["test"] -= len(added)
    sentences = sum(tally["sentences"] for tally in run.counts.values()) - added.sum()
    mean = sentences / sum(documents.values())
    theirs = {f"paper_{name}": size for name, size in SIZES.get(run.published_as or "", {}).items()}
    return {"dataset": run.name, "mean_length": mean} | documents | theirs


def graph_shares(run: OrderingRun) -> Iterator[dict[str, Any]]:
    for scorer in run.scores:
        documents = run.outcomes.documents[scorer][run.members("all")]
        lengths, neutral = documents["sentences"].astype(int), documents["neutral_pairs"]
        row = {
            "dataset": run.name,
            "scorer": scorer,
            "documents": len(documents),
            "cyclic_percent": 100 * documents["cyclic"].mean(),
            "neutral_pairs_percent": 100 * neutral.sum() / (lengths * (lengths - 1) / 2).sum(),
            "with_neutral_pair_percent": 100 * (neutral > 0).mean(),
        }
        if run.published_as and scorer == run.paper_scorer:
            row["paper_cyclic_percent"] = CYCLIC_PERCENT[run.published_as]
        yield row


def learning_curves(runs: list[OrderingRun]) -> pd.DataFrame:
    return pd.DataFrame(
        {"dataset": run.name, "scorer": scorer, **point, "chosen": point == card["metrics"]}
        | {"chosen_by": f"dev_{card['settings'].get('select_by', 'loss')}"}
        for run in runs
        if not run.model_of
        for scorer, card in run.cards.items()
        for point in card.get("curve", ())
    )
