"""Tables about data and training: Table 8, dropped documents, cycles and learning curves."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sentorder.corpora.documents import SPLITS
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import CYCLIC_PERCENT, SIZES
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import Table, make_frame

DROPPED_NOTE = (
    "Marked counts the documents with headings or closing marks that reveal a position; they are "
    "not dropped. Leaked counts those removed from train because they are also in dev or test, "
    "or from dev because they are also in test."
)
GRAPH_NOTE = (
    "A document is cyclic if the graph that toposort reads has a cycle. A pair is neutral if both "
    "of its directions have a probability above 0.5."
)


def data_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    """Yield the tables of this module that have rows."""
    yield datasets_table(runs)
    yield dropped_table(runs)
    if graphs := [row for run in runs for row in graph_statistics(run)]:
        yield Table("graphs", "Cycles and neutral pairs", make_frame(graphs), [GRAPH_NOTE])
    curves = learning_curves(runs)
    if len(curves):
        formats = dict.fromkeys(("train_loss", "dev_loss", "dev_loss_se"), ".4f")
        yield Table("training", "Learning curves", curves, formats=formats)


def datasets_table(runs: list[OrderingRun]) -> Table:
    """Return the paper's Table 8: each dataset's mean length and the sizes of its splits."""
    rows = [dataset_sizes(run) for run in runs]
    lines = []
    for run, row in zip(runs, rows, strict=True):
        texts = [run.title, f"{row['mean_length']:.1f}", *(f"{row[split]:,}" for split in SPLITS)]
        lines.append(list(map(Cell, texts)))
    header = ["Dataset", "Mean Length", *map(str.capitalize, SPLITS)]
    layout = Layout(header, [("", lines)], [])
    title = "The mean number of sentences in a document, and the number of documents in each split"
    return Table("table8_datasets", title, make_frame(rows), layout=layout)


def dropped_table(runs: list[OrderingRun]) -> Table:
    """Return the table of how many documents each split read, dropped and kept."""
    rows = make_frame(
        {"dataset": run.name, "split": split} | counts
        for run in runs
        for split, counts in run.counts.items()
        if counts["read"]
    )
    # Move the counts of what was kept to the last columns.
    columns = sorted(rows.columns, key=lambda name: name in ("documents", "sentences"))
    return Table("dropped", "Documents read and dropped", rows[columns], [DROPPED_NOTE])


def dataset_sizes(run: OrderingRun) -> dict[str, Any]:
    """Return a dataset's row of Table 8, without test documents added for their length."""
    documents = {split: counts["documents"] for split, counts in run.counts.items()}
    test_lengths = run.outcomes.documents[run.first_scorer]["sentences"]
    added_lengths = test_lengths[~run.subset_mask("all")].astype(int)
    documents["test"] -= len(added_lengths)
    sentences = sum(counts["sentences"] for counts in run.counts.values()) - added_lengths.sum()
    mean_length = sentences / sum(documents.values())
    paper = {f"paper_{name}": size for name, size in SIZES.get(run.published_as or "", {}).items()}
    return {"dataset": run.name, "mean_length": mean_length} | documents | paper


def graph_statistics(run: OrderingRun) -> Iterator[dict[str, Any]]:
    """Yield each scorer's percentages of cyclic documents and of neutral pairs."""
    for scorer in run.scores:
        documents = run.outcomes.documents[scorer][run.subset_mask("all")]
        lengths = documents["sentences"].astype(int)
        neutral = documents["neutral_pairs"]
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
    """Return a row for each evaluation on dev of each trained model.

    `chosen` marks the checkpoint that was kept.
    """
    rows = []
    for run in runs:
        for name in scorers_with_curve(run):
            card = run.scorers[name].card
            criterion = f"dev_{card['settings'].get('select_by', 'loss')}"
            for point in card["curve"]:
                # Step 0 has no training loss, but its row sets the order of the columns.
                row = {"dataset": run.name, "scorer": name, "step": None, "train_loss": None}
                choice = {"chosen": point == card["metrics"], "chosen_by": criterion}
                rows.append(row | point | choice)
    return pd.DataFrame(rows)


def scorers_with_curve(run: OrderingRun) -> list[str]:
    """Return the scorers that were trained on this dataset itself, and have a learning curve."""
    scorers = run.scorers.items()
    return [name for name, each in scorers if each.card.get("curve") and not each.model_of]
