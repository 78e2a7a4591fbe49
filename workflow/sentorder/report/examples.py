"""Table 7: sample documents with each decoder's order."""

from pathlib import Path

import pandas as pd

from sentorder.corpora.documents import read_documents
from sentorder.report.run import DatasetRun
from sentorder.report.table import Table

NAME = "table7_examples"
LONGEST = 6
NOTE = (
    "Sentences are numbered in their gold order. The documents are the first short ones, in the "
    "seeded order of the test split, on which the decoders disagree under one shuffled indexing. "
    "Unlike the paper's, they are not chosen for any decoder's success."
)


def write_examples(runs: list[DatasetRun], out: Path) -> None:
    """Write the orders under tables/, and the text apart from it, since git must not hold that."""
    orders, sentences = [], []
    for run in runs:
        chosen = choose(run)
        orders.append(chosen)
        texts = {d.id: d.sentences for d in read_documents(run.splits / "test.parquet")}
        sentences += [
            {"dataset": run.name, "id": name, "number": number, "sentence": sentence}
            for name in chosen["id"].unique()
            for number, sentence in enumerate(texts[name], 1)
        ]
    notes = [NOTE, f"Their text is in examples/{NAME}.", *(run.provenance for run in runs)]
    Table(NAME, "Examples", pd.concat(orders), notes).write(out / "tables")
    Table(NAME, "The examples' sentences", pd.DataFrame(sentences), [NOTE]).write(out / "examples")


def choose(run: DatasetRun) -> pd.DataFrame:
    rows = pd.concat(
        rows[(rows["indexing"] == "shuffled") & (rows["shuffle"] == 0)].assign(scorer=scorer)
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
