"""The ready model's int8 inference against plain torch and transformers in fp32, on a CPU."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from benchmarks.timing import timed
from sentorder import Orderer, best_order, evaluate
from sentorder.corpora.documents import read_documents
from sentorder.models.hub import fetch_model
from sentorder.orderer.objective import build_objective
from sentorder.report.rendering.table import Table, make_frame

# The two sides alternate for this many rounds, so that a slow period of the machine affects both.
ROUNDS = 2
RERANKED_DOCUMENTS_PER_ROUND = 6
LATENCY_DOCUMENTS = 5


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table that compares the speed of scoring and of reranking with fp32."""
    dev = read_documents(data.with_name("general") / "corpora/splits/mix/dev.parquet")
    documents = [list(document.sentences) for document in dev]
    five_sentence_documents = [
        list(document.sentences)
        for document in dev
        if not document.id.startswith("paragraphs") and len(document.sentences) == 5
    ]
    to_rerank = five_sentence_documents[: ROUNDS * RERANKED_DOCUMENTS_PER_ROUND]
    rows = []
    notes = []
    for row, note in (compare_scoring(documents), compare_reranking(to_rerank)):
        rows.append({**row, "times_as_fast": row["peer_seconds"] / row["seconds"]})
        notes.append(note)
    yield Table("ready", "Speed of the ready model", make_frame(rows), notes)


def compare_scoring(documents: list[list[str]]) -> tuple[dict, str]:
    """Time the scorer in int8 and in fp32. Return a table row, and a note on how orders differ."""
    scorers = {
        precision: Orderer.load(precision=precision, device="cpu", rerank=False).scorer
        for precision in ("auto", "fp32")
    }
    seconds = dict.fromkeys(scorers, 0.0)
    orders = {precision: [] for precision in scorers}
    for start in range(ROUNDS):
        batch = documents[start::ROUNDS]
        for precision, scorer in scorers.items():
            call = timed(scorer.score, batch)
            seconds[precision] += call.seconds
            for terms in map(build_objective, batch, call.result):
                orders[precision].append(best_order(**terms).order)
    int8_tau = evaluate(orders["auto"])["tau"]
    fp32_tau = evaluate(orders["fp32"])["tau"]
    changed = sum(a != b for a, b in zip(orders["auto"], orders["fp32"], strict=True))
    row = {
        "task": f"set scores of {len(documents)} dev documents",
        "peer": "torch in fp32",
        "seconds": seconds["auto"],
        "peer_seconds": seconds["fp32"],
    }
    note = (
        f"On the dev documents, Kendall's tau is {int8_tau:.4f} with int8 and {fp32_tau:.4f} with "
        f"fp32, and {changed} orders differ."
    )
    return row, note


def compare_reranking(documents: list[list[str]]) -> tuple[dict, str]:
    """Time the language model on each document's shortlist, in int8 and in fp32 transformers.

    Return a table row, and a note on latency and quantization error.
    """
    model = Orderer.load(device="cpu")
    reranker = model.reranker
    peer_folder = fetch_model(reranker.settings.language_model)
    peer = AutoModelForCausalLM.from_pretrained(peer_folder, dtype=torch.float32)
    latencies = [timed(model.order, document).seconds for document in documents[:LATENCY_DOCUMENTS]]
    shortlists = []  # for each document, the token ids of each candidate order
    for document in documents:
        terms = model.scores(document)
        tokenized = reranker.model.tokenize_document(document)
        results = reranker.candidates(document, terms, None)
        shortlists.append([tokenized.tokens_in_order(result.order) for result in results])
    seconds = 0.0
    peer_seconds = 0.0
    errors = []
    for start in range(ROUNDS):
        batch = shortlists[start::ROUNDS]
        int8_call = timed(list, reranker.map(reranker.model.log_likelihoods, batch))
        fp32_call = timed(list, (peer_log_likelihoods(peer, sequences) for sequences in batch))
        seconds += int8_call.seconds
        peer_seconds += fp32_call.seconds
        for int8_values, fp32_values in zip(int8_call.result, fp32_call.result, strict=True):
            errors.append((int8_values - fp32_values).std())
    order_count = sum(map(len, shortlists))
    row = {
        "task": f"{order_count} orders of {len(shortlists)} five-sentence documents",
        "peer": "transformers in fp32, one by one",
        "seconds": seconds,
        "peer_seconds": peer_seconds,
    }
    note = (
        f"With the model loaded, ordering one five-sentence document takes a median of "
        f"{median(latencies):.1f} s. Across a document's orders, the quantization error in the log "
        f"likelihood has a mean standard deviation of {np.mean(errors):.2f}."
    )
    return row, note


@torch.inference_mode()
def peer_log_likelihoods(model: torch.nn.Module, sequences: Sequence[list[int]]) -> np.ndarray:
    """Return the log likelihood of each sequence of token ids, with one forward pass for each."""
    totals = []
    for sequence in sequences:
        input_ids = torch.tensor([sequence])
        mean_loss = model(input_ids, labels=input_ids).loss.item()
        totals.append(-mean_loss * (len(sequence) - 1))
    return np.array(totals)
