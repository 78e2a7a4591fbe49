"""Example documents with each decoder's order: the paper's Table 7, and the page's heat maps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from sentorder.evaluation.outcomes import System
from sentorder.evaluation.predictions import GIVEN
from sentorder.report.names import decoder_name
from sentorder.report.ordering.paper_layout import ANALYSIS, METHOD_NOTES, extra_systems
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.layout import Cell, Group, Layout
from sentorder.report.rendering.table import Table
from sentorder.scoring.scores import read_scores

TABLE_NAME = "table7_examples"
TITLE = "Examples of predicted orders, with the correct ones in bold"
MAX_EXAMPLE_SENTENCES = 6
EXAMPLES_NOTE = (
    "Sentences are numbered in their gold order. The examples are the first short documents of "
    "the shuffled split on which the decoders disagree. Unlike the paper's, they are not chosen "
    "to favor any decoder."
)
TEXT_NOTE = f"The sentences are in examples/{TABLE_NAME} once the corpus has been prepared."


def example_tables(runs: list[OrderingRun]) -> tuple[Table, Table]:
    """Return Table 7 without the sentences, which git can hold, and with them."""
    orders = []
    sentences = []
    groups: list[Group] = []
    groups_with_text: list[Group] = []
    for run in runs:
        examples = choose_examples(run)
        orders.append(examples)
        for document_id, rows in examples.groupby("id", sort=False):
            numbered = list(enumerate(run.texts.get(document_id, ()), 1))
            sentences += [
                {"dataset": run.name, "id": document_id, "number": number, "sentence": sentence}
                for number, sentence in numbered
            ]
            heading = f"Example {len(groups) + 1}: {run.title}"
            text_lines = [[Cell(f"s{number}"), Cell(sentence)] for number, sentence in numbered]
            order_lines = list(order_cells(run, rows))
            groups.append((heading, order_lines))
            groups_with_text.append((heading, text_lines + order_lines))
    header = ["Model", "Order"]
    without_text = Table(
        TABLE_NAME,
        TITLE,
        pd.concat(orders),
        [EXAMPLES_NOTE, METHOD_NOTES[ANALYSIS]],
        sources=[TEXT_NOTE],
        layout=Layout(header, groups, [], labels=2),
    )
    with_text = Table(
        TABLE_NAME,
        TITLE,
        pd.DataFrame(sentences),
        [EXAMPLES_NOTE, METHOD_NOTES[ANALYSIS]],
        layout=Layout(header, groups_with_text, [], labels=2),
    )
    return without_text, with_text


def order_cells(run: OrderingRun, rows: pd.DataFrame) -> Iterator[list[Cell]]:
    """Yield a line of Table 7 for each system's order of one example. A correct order is bold.

    B-TSort, BerTSP, a user's decoders and the other scorers are always shown. Any other system is
    shown only if its order differs from those above it.
    """
    paper_names = {(run.first_scorer, decoder): name for name, decoder, _ in ANALYSIS}
    names = paper_names if run.follows_paper else {}
    always_shown = {*paper_names, *(system[:2] for system in extra_systems(run))}
    orders = {(row.scorer, row.decoder): row.order for row in rows.itertuples()}
    seen = set()
    for key in sorted(orders, key=lambda key: key not in always_shown):
        if key in always_shown or orders[key] not in seen:
            seen.add(orders[key])
            order = list(map(int, orders[key].split()))
            arrows = Cell(" → ".join(f"s{i}" for i in order), bold=order == sorted(order))
            yield [Cell(names.get(key) or run.system_name(System(*key))), arrows]


def choose_examples(run: OrderingRun) -> pd.DataFrame:
    """Pick `settings.examples` documents, and return each system's order of them, counted from 1.

    Short documents on which the systems disagree are picked first. Orders are those of the first
    shuffle, except that B-TSort's are those of the reverse numbering.
    """
    parts = []
    for scorer, predictions in run.outcomes.predictions.items():
        is_first_shuffle = predictions["shuffle"] == 0
        is_shown = predictions["indexing"].isin(["shuffled", GIVEN])
        if scorer == run.first_scorer and run.follows_paper:  # B-TSort, as in the other tables
            is_toposort = predictions["decoder"] == "toposort"
            is_shown = is_shown.mask(is_toposort, predictions["indexing"] == "reverse")
        parts.append(predictions[is_shown & is_first_shuffle].assign(scorer=scorer))
    rows = pd.concat(parts)
    orders = [" ".join(str(i + 1) for i in order) for order in rows["order"]]
    documents = rows.assign(dataset=run.name, order=orders).groupby("id", sort=False)
    is_short = documents["sentences"].first() <= MAX_EXAMPLE_SENTENCES
    is_preferred = is_short & (documents["order"].nunique() > 1)
    ids = is_preferred.sort_values(ascending=False, kind="stable").index[: run.settings.examples]
    examples = pd.concat(documents.get_group(document_id) for document_id in ids)
    return examples[["dataset", "id", "scorer", "decoder", "order"]]


def page_samples(run: OrderingRun) -> Iterator[dict[str, Any]]:
    """Yield each example for `report.html`, with each scorer's probabilities in gold order."""
    examples = dict(iter(choose_examples(run).groupby("id", sort=False)))
    heat_maps: dict[str, dict[str, list]] = {document_id: {} for document_id in examples}
    for scorer, path in run.scores.items():
        for document in read_scores(path):
            if document.id in examples:
                gold = np.argsort(document.positions)
                probabilities = expit(document.terms["precedence"][np.ix_(gold, gold)])
                heat_maps[document.id][run.scorer_label(scorer)] = probabilities.round(4).tolist()
    for number, (document_id, rows) in enumerate(examples.items(), 1):
        orders = []
        for row in rows.itertuples():
            order = list(map(int, row.order.split()))
            orders.append((run.scorer_label(row.scorer), decoder_name(row.decoder), order))
        yield {
            "title": f"{run.title}, example {number}",
            "sentences": run.texts.get(document_id, ()),
            "heat": heat_maps[document_id],
            "orders": orders,
        }
