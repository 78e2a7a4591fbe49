"""Samples of what the decoders made. Text goes under examples/, which git does not hold."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from sentorder.evaluation.predictions import GIVEN
from sentorder.evaluation.summary import System
from sentorder.report.ordering.paper_layout import own_systems
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.layout import Cell, Group, Layout
from sentorder.report.rendering.table import Table
from sentorder.scoring.scores import read_scores

NAME = "table7_examples"
LONGEST = 6
NOTE = (
    "Sentences are numbered in their gold order. The documents are the first short ones, in the "
    "seeded order of the split, on which the decoders disagree under one shuffled indexing. "
    "Unlike the paper's, they are not chosen for any decoder's success."
)


def ordering_examples(runs: list[OrderingRun]) -> tuple[Table, Table]:
    """Return Table 7: the orders, and their sentences apart."""
    orders, sentences = [], []
    bare: list[Group] = []
    whole: list[Group] = []
    for run in runs:
        chosen = choose(run)
        orders.append(chosen)
        sentences += [
            {"dataset": run.name, "id": name, "number": number, "sentence": sentence}
            for name in chosen["id"].unique()
            for number, sentence in enumerate(run.texts.get(name, ()), 1)
        ]
        for name, rows in chosen.groupby("id", sort=False):
            heading = f"Example {len(bare) + 1}: {run.title}, {name}"
            text = [[Cell(f"s{i}"), Cell(s)] for i, s in enumerate(run.texts.get(name, ()), 1)]
            bare.append((heading, list(answers(run, rows))))
            whole.append((heading, text + bare[-1][1]))
    where = f"Their text is in examples/{NAME} once the corpus has been prepared."
    notes = [NOTE, where, *(run.description for run in runs)]
    alone, with_text = (Layout(["Model", "Order"], groups, [], 2) for groups in (bare, whole))
    quoted = Table(NAME, "Examples", pd.DataFrame(sentences), [NOTE], layout=with_text)
    return Table(NAME, "Examples", pd.concat(orders), notes, layout=alone), quoted


def answers(run: OrderingRun, rows: pd.DataFrame) -> Iterator[list[Cell]]:
    """Show the paper's two methods and a user's own, and then whichever give another order."""
    papers = {(run.lead, "toposort"): "B-TSort", (run.lead, "ensemble"): "BerTSP"}
    names = papers if run.follows_paper else {}
    wanted = {*papers, *(system[:2] for system in own_systems(run))}
    orders = {(row.scorer, row.decoder): row.order for row in rows.itertuples()}
    seen = set()
    for key in sorted(orders, key=lambda key: key not in wanted):
        if key in wanted or orders[key] not in seen:
            seen.add(orders[key])
            order = list(map(int, orders[key].split()))
            shown = Cell(" → ".join(f"s{i}" for i in order), order == sorted(order))
            yield [Cell(names.get(key) or run.system_name(System(*key))), shown]


def choose(run: OrderingRun) -> pd.DataFrame:
    rows = pd.concat(
        rows[rows["indexing"].isin(["shuffled", GIVEN]) & (rows["shuffle"] == 0)].assign(
            scorer=scorer
        )
        for scorer, rows in run.outcomes.predictions.items()
    )
    rows = rows.assign(
        dataset=run.name, order=[" ".join(str(i + 1) for i in order) for order in rows["order"]]
    )
    documents = rows.groupby("id", sort=False)
    telling = (documents["order"].nunique() > 1) & (documents["sentences"].first() <= LONGEST)
    names = telling.sort_values(ascending=False, kind="stable").index[: run.settings.examples]
    chosen = pd.concat(documents.get_group(name) for name in names)
    return chosen[["dataset", "id", "scorer", "decoder", "order"]]


def samples(run: OrderingRun) -> Iterator[dict[str, Any]]:
    chosen = dict(iter(choose(run).groupby("id", sort=False)))
    heat: dict[str, dict[str, np.ndarray]] = {name: {} for name in chosen}
    for scorer, path in run.scores.items():
        for document in (d for d in read_scores(path) if d.id in chosen):
            gold = np.argsort(document.positions)
            heat[document.id][scorer] = expit(document.terms["precedence"][np.ix_(gold, gold)])
    for name, rows in chosen.items():
        yield {
            "title": f"{run.name}, {name}",
            "sentences": run.texts.get(name, ()),
            "heat": {scorer: p.round(4).tolist() for scorer, p in heat[name].items()},
            "orders": [
                (row.scorer, row.decoder, list(map(int, row.order.split())))
                for row in rows.itertuples()
            ],
        }
