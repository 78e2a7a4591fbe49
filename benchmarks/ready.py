"""The ready model against plain torch and transformers, on a CPU."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from benchmarks.timing import MACHINE, timed
from sentorder import Orderer, best_order, evaluate
from sentorder.corpora.documents import read_documents
from sentorder.models.hub import fetched
from sentorder.orderer.orderer import objective
from sentorder.report.rendering.table import Table, frame

ROUNDS, RERANKED_A_ROUND, TIMED_ALONE = 2, 6, 5


def run(data: Path, out: Path) -> Iterator[Table]:
    dev = read_documents(data.with_name("general") / "corpora/splits/mix/dev.parquet")
    documents = [list(document.sentences) for document in dev]
    prose = (list(d.sentences) for d in dev if not d.id.startswith("paragraphs"))
    short = [document for document in prose if len(document) == 5][: ROUNDS * RERANKED_A_ROUND]
    rows, notes = [], []
    for row, note in (scoring(documents), reranking(short)):
        rows.append(row | {"times_as_fast": row["peer_seconds"] / row["seconds"]})
        notes.append(note)
    yield Table("ready", "The ready model", frame(rows), [*notes, MACHINE])


def scoring(documents: list[list[str]]) -> tuple[dict, str]:
    scorers = {
        p: Orderer.load(precision=p, device="cpu", rerank=False).scorer for p in ("auto", "fp32")
    }
    seconds, orders = dict.fromkeys(scorers, 0.0), {name: [] for name in scorers}
    # They take turns, so that a slow spell of the machine falls on both.
    for part in (documents[start::ROUNDS] for start in range(ROUNDS)):
        for name, scorer in scorers.items():
            scores, spent, _ = timed(scorer.score, part)
            seconds[name] += spent
            orders[name] += [best_order(**terms).order for terms in map(objective, part, scores)]
    ours, peers = (evaluate(orders[name])["tau"] for name in scorers)
    row = {"task": f"set scores of {len(documents)} dev documents", "peer": "torch in fp32"}
    changed = sum(a != b for a, b in zip(*orders.values(), strict=True))
    note = f"Their tau is {ours:.4f} in 8 bits and {peers:.4f} in fp32; {changed} orders differ."
    return row | {"seconds": seconds["auto"], "peer_seconds": seconds["fp32"]}, note


def reranking(documents: list[list[str]]) -> tuple[dict, str]:
    model = Orderer.load(device="cpu")
    reranker, source = model.reranker, fetched(model.reranker.settings.language_model)
    peer = AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    alone = median(timed(model.order, document).seconds for document in documents[:TIMED_ALONE])
    lists = []
    for document in documents:
        terms, text = model.scores(document), reranker.model.text_of(document)
        results = reranker.shortlist(document, terms, None).results
        lists.append([text.in_order(result.order) for result in results])
    seconds, peer_seconds, errors = 0.0, 0.0, []
    for part in (lists[start::ROUNDS] for start in range(ROUNDS)):
        ours = timed(list, reranker.map(reranker.model.log_likelihoods, part))
        theirs = timed(list, (one_by_one(peer, texts) for texts in part))
        seconds, peer_seconds = seconds + ours.seconds, peer_seconds + theirs.seconds
        errors += [(a - b).std() for a, b in zip(ours.result, theirs.result, strict=True)]
    row = {"task": f"{sum(map(len, lists))} orders of {len(lists)} five-sentence documents"}
    note = (
        f"Once loaded, one such document takes a median of {alone:.1f} s. Rounding moves the log "
        f"likelihoods of its orders apart by {np.mean(errors):.2f}, as a standard deviation."
    )
    times = {"seconds": seconds, "peer_seconds": peer_seconds}
    return row | {"peer": "transformers in fp32, one by one"} | times, note


@torch.inference_mode()
def one_by_one(model: torch.nn.Module, texts: Sequence[list[int]]) -> np.ndarray:
    tensors = [torch.tensor([text]) for text in texts]
    return np.array([-model(t, labels=t).loss.item() * (t.shape[1] - 1) for t in tensors])
