"""The train stage of the set scorer."""

import logging
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch.nn.functional import cross_entropy, softplus
from transformers import AutoModel, AutoTokenizer

from sentorder.corpora.documents import read_documents
from sentorder.errors import InputError, explaining_memory
from sentorder.scoring.calibration import Calibration
from sentorder.scoring.card import read_card, verified_card, write_card
from sentorder.scoring.difference import base_of
from sentorder.scoring.runtime import Runtime, encoder_config, load_pretrained
from sentorder.scoring.set import SetScorer, Tokens, lengths_of, load_trained
from sentorder.scoring.set_network import SetNetwork
from sentorder.scoring.settings import SetTraining
from sentorder.scoring.training import best_point, fit

# The head starts from nothing, and the encoder from a good deal.
RATE_FACTORS = {"head": 10.0}

log = logging.getLogger(__name__)


class SetTask:
    """Documents go in as they are stored: the network cannot see their order."""

    def __init__(
        self, scorer: SetScorer, train: list[Tokens], dev: list[Tokens], token_dropout: float = 0.0
    ) -> None:
        self.scorer, self.train, self.dev, self.token_dropout = scorer, train, dev, token_dropout
        self.lengths = lengths_of(train)

    def loss(self, batch: np.ndarray) -> torch.Tensor:
        documents = [self.train[i] for i in batch]
        if self.token_dropout:
            documents = [[thinned(s, self.token_dropout) for s in d] for d in documents]
        total = torch.zeros((), device=self.scorer.runtime.device)
        for piece in self.scorer.batches(documents):
            # Gradients are taken piece by piece, so that long documents are never all in memory.
            if total.requires_grad:
                total.backward()
            outputs = self.scorer.forward([documents[i] for i in piece])
            total = total.detach() + sum(document_loss(*pair) for pair in outputs) / len(batch)
        return total

    def evaluate(self) -> dict[str, float]:
        logits = self.scorer.predict(self.dev)
        losses = [document_loss(*map(torch.from_numpy, pair)).item() for pair in logits]
        right = [precedence[np.triu_indices(len(precedence), 1)] > 0 for precedence, _ in logits]
        return {
            "dev_loss": fmean(losses),
            "dev_accuracy": 100 * float(np.concatenate(right).mean()),
        }


def thinned(sentence: list[int], share: float) -> list[int]:
    """Leave tokens out at random, so that no sentence can be learnt by heart. Both ends stay."""
    kept = torch.rand(len(sentence)) >= share
    kept[[0, -1]] = True
    return list(compress(sentence, kept.tolist()))


def document_loss(precedence: torch.Tensor, steps: torch.Tensor) -> torch.Tensor:
    """Score every pair's direction, and every sentence's successor and predecessor."""
    n = len(precedence)
    pairs = softplus(-precedence).triu(1).sum() / (n * (n - 1) / 2)
    following = torch.arange(n + 1, device=steps.device).roll(-1)
    neighbours = cross_entropy(steps, following) + cross_entropy(steps.T, following.roll(2))
    return 2 * pairs + neighbours / 2


def first_network(
    encoder: str, start: Path | None, dropout: float | None, runtime: Runtime
) -> SetNetwork:
    source = str(base_of(start).resolve()) if start else encoder
    config = encoder_config(source, dropout)
    # The fused attention kernel has a slow backward pass on a CPU.
    attention = {"attn_implementation": "eager"} if runtime.device.type == "cpu" else {}
    network = SetNetwork(
        load_pretrained(AutoModel, source, config=config, dtype=torch.float32, **attention)
    )
    if start:
        verified_card(start)
        load_trained(network, start)
    return network


@explaining_memory()
def train(
    out: Path,
    splits: Path,
    encoder: str,
    settings: SetTraining,
    start: Path | None = None,
    device: str = "auto",
) -> None:
    """Fine-tune `encoder` on a dataset's train split, calibrate it on dev, and write `out`.

    `start` is a set model on the same encoder, whose weights are the first ones.
    """
    runtime = Runtime.choose(settings.precision, device)
    torch.manual_seed(settings.seed)
    network = first_network(encoder, start, settings.dropout, runtime)
    network.encoder.get_input_embeddings().requires_grad_(settings.train_word_vectors)
    tokenizer = load_pretrained(AutoTokenizer, encoder)
    if settings.max_sentence_tokens > tokenizer.model_max_length:
        raise InputError(
            f"{settings.encoder} reads at most {tokenizer.model_max_length} tokens. "
            "Lower `max_sentence_tokens`."
        )
    limits = settings.max_sentence_tokens, settings.max_document_tokens
    scorer = SetScorer(network.to(runtime.device), tokenizer, *limits, runtime)
    train_documents, dev_documents = (
        scorer.tokenize([d.sentences for d in read_documents(splits / f"{split}.parquet")[:cap]])
        for split, cap in (("train", settings.max_documents), ("dev", settings.max_dev_documents))
    )
    task = SetTask(scorer, train_documents, dev_documents, settings.token_dropout)
    log.info("Training on %d documents", len(train_documents))
    curve = fit(network, task, settings, out / "resume" / "checkpoint.safetensors", RATE_FACTORS)
    calibration = Calibration.fit(scorer.predict(dev_documents))
    scorer.save(out)
    card = {
        "scorer": "set",
        "settings": settings.model_dump(),
        "encoder": settings.encoder if Path(encoder).is_dir() else encoder,
        "runtime": str(runtime),
        "data": {
            "train_documents": len(train_documents),
            "train_pairs": sum(len(d) * (len(d) - 1) // 2 for d in train_documents),
            "dev_documents": len(dev_documents),
        },
        "calibration": asdict(calibration),
        "metrics": best_point(curve, settings),
        "curve": curve,
    }
    if start:
        card["start"] = {key: read_card(start)[key] for key in ("settings", "data")}
    write_card(out, card)
