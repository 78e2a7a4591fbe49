"""One of our own models on gold documents, under every numbering."""

from pathlib import Path

import numpy as np

from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.inputs.gold import gold_indices, match
from sentorder.inputs.passages import Passage
from sentorder.orderer.orderer import Orderer
from sentorder.support.progress import terminal_bar


def evaluate_model(
    documents: list[Passage],
    model: str | Path,
    seed: int,
    device: str = "auto",
    rerank: bool | str | None = None,
) -> Findings:
    golds = [[d.sentences[i] for i in gold_indices(d)] for d in documents]
    orderer = Orderer.load(model, device=device, rerank=rerank, any_language=True)
    rng = np.random.default_rng(seed)
    findings = Findings()
    shown = {
        "correct": golds,
        "shuffled": [[gold[i] for i in rng.permutation(len(gold))] for gold in golds],
        "reverse": [gold[::-1] for gold in golds],
    }
    with terminal_bar("Ordering", len(INDEXINGS) * len(golds), "documents") as bar:
        for indexing in INDEXINGS:
            results = []
            for result in orderer.order_each(shown[indexing]):
                results.append(result)
                bar.update()
            orders = list(map(match, (result.sentences for result in results), golds))
            findings.add(orderer.card["scorer"], indexing, orders)
    findings.compare_numberings()
    if cut := sum(bool(result.truncated) for result in results):
        findings.notes.append(f"The model read a truncated sentence in {cut} documents.")
    return findings
