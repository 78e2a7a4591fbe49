"""Evaluate a sentorder model on gold documents, under every numbering."""

from pathlib import Path

import numpy as np

from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.inputs.gold import find_unit_indices, gold_indices
from sentorder.inputs.passages import Passage
from sentorder.orderer.orderer import Orderer
from sentorder.support.progress import terminal_bar


def evaluate_model(
    documents: list[Passage],
    model: str | Path,
    seed: int,
    device: str = "auto",
    rerank: bool | str | None = None,
    thorough: bool = False,
) -> Findings:
    """Order each document from its gold, shuffled and reversed order, and measure all three.

    `model` is loaded with `Orderer.load`. The notes count the documents with a truncated sentence.
    """
    golds = []
    for document in documents:
        golds.append([document.sentences[i] for i in gold_indices(document)])
    orderer = Orderer.load(
        model, device=device, rerank=rerank, any_language=True, thorough=thorough
    )
    rng = np.random.default_rng(seed)

    def shuffle(sentences: list[str]) -> list[str]:
        return [sentences[i] for i in rng.permutation(len(sentences))]

    model_inputs = {
        "correct": golds,
        "shuffled": [shuffle(gold) for gold in golds],
        "reverse": [gold[::-1] for gold in golds],
    }
    findings = Findings()
    with terminal_bar("Ordering", len(INDEXINGS) * len(golds), "documents") as bar:
        for indexing in INDEXINGS:
            results = []
            for result in orderer.order_each(model_inputs[indexing]):
                results.append(result)
                bar.update()
            orders = [
                find_unit_indices(result.sentences, gold)
                for result, gold in zip(results, golds, strict=True)
            ]
            findings.add_row(orderer.card["scorer"], indexing, orders)
    findings.compare_numberings()
    truncated_count = sum(bool(result.truncated) for result in results)
    if truncated_count:
        findings.notes.append(
            f"The model read a truncated sentence in {truncated_count} documents."
        )
    return findings
