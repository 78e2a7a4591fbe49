"""How the set scorer is trained."""

import logging
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy, softplus
from transformers import AutoModel

from sentorder.models.card import verified_card
from sentorder.models.runtime import (
    Runtime,
    encoder_config,
    load_network,
    tokenizer_for,
    training_options,
)
from sentorder.models.training import fit
from sentorder.models.weights import Weights
from sentorder.scoring.scorers import TrainingJob
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.design import Tokens
from sentorder.scoring.set.difference import base_of, check_base, save_difference
from sentorder.scoring.set.network import SetNetwork
from sentorder.scoring.set.scorer import SetScorer, lengths_of, load_trained
from sentorder.support.errors import InputError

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


def first_network(job: TrainingJob, runtime: Runtime) -> SetNetwork:
    source = str(base_of(job.start).resolve()) if job.start else job.encoder
    options = training_options(runtime) | {"config": encoder_config(source, job.settings.dropout)}
    network = SetNetwork(load_network(AutoModel, source, **options))
    if job.start:
        verified_card(job.start)
        load_trained(network, job.start)
    return network


def arrays_of(module: torch.nn.Module) -> Weights:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def fine_tune(job: TrainingJob) -> dict[str, Any]:
    """The scores are then calibrated on dev."""
    settings = job.settings
    if settings.as_difference and Path(job.encoder).is_dir() and job.encoder != settings.encoder:
        raise InputError(
            f"A difference could not find '{settings.encoder}' again. Name a hub encoder, or a "
            "folder by its full path, or remove `as_difference`."
        )
    runtime = Runtime.choose(settings.precision, job.device)
    torch.manual_seed(settings.seed)
    network = first_network(job, runtime)
    if settings.as_difference:
        check_base(job.encoder, network.encoder.state_dict())
    network.encoder.get_input_embeddings().requires_grad_(settings.train_word_vectors)
    tokenizer = tokenizer_for(job.encoder, settings.max_sentence_tokens, "max_sentence_tokens")
    limits = settings.max_sentence_tokens, settings.max_document_tokens
    scorer = SetScorer(network.to(runtime.device), tokenizer, *limits, runtime)
    train = scorer.tokenize(job.train[: settings.max_documents])
    dev = scorer.tokenize(job.dev[: settings.max_dev_documents])
    task = SetTask(scorer, train, dev, settings.token_dropout)
    log.info("Training on %d documents", len(train))
    facts = fit(network, task, settings, job.out, RATE_FACTORS)
    calibration = asdict(Calibration.fit(scorer.predict(dev)))
    if settings.as_difference:
        save_difference(job.out, job.encoder, arrays_of(network.encoder), arrays_of(network.head))
    else:
        scorer.save(job.out)
    pairs = sum(len(document) * (len(document) - 1) // 2 for document in train)
    data = {"train_documents": len(train), "train_pairs": pairs, "dev_documents": len(dev)}
    return {"runtime": str(runtime), "data": data, "calibration": calibration} | facts
