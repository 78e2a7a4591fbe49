"""Fine-tune and calibrate the set scorer."""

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

from sentorder.models.card import read_verified_card
from sentorder.models.runtime import (
    Runtime,
    load_encoder_config,
    load_network,
    load_tokenizer,
    training_options,
)
from sentorder.models.training import fit
from sentorder.models.weights import Weights
from sentorder.scoring.scorers import TrainingJob
from sentorder.scoring.set.base import TokenIds
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.delta import base_encoder_folder, check_base_has_weights, save_delta
from sentorder.scoring.set.network import SetNetwork
from sentorder.scoring.set.scorer import SetScorer, document_lengths, load_trained_weights
from sentorder.support.errors import InputError

# The head starts from random weights, so it needs a higher rate than the pretrained encoder.
LEARNING_RATE_FACTORS = {"head": 10.0}

log = logging.getLogger(__name__)


def fine_tune(job: TrainingJob) -> dict[str, Any]:
    """Train a set scorer, calibrate it on dev, save it, and return the entries for its card."""
    settings = job.settings
    if settings.as_difference and Path(job.encoder).is_dir() and job.encoder != settings.encoder:
        raise InputError(
            f"A model stored as a difference could not find '{settings.encoder}' again. Name a hub "
            "encoder, or a folder by its full path, or remove `as_difference`."
        )
    runtime = Runtime.choose(settings.precision, job.device)
    torch.manual_seed(settings.seed)
    network = initial_network(job, runtime)
    if settings.as_difference:
        check_base_has_weights(job.encoder, network.encoder.state_dict())
    network.encoder.get_input_embeddings().requires_grad_(settings.train_word_vectors)
    tokenizer = load_tokenizer(job.encoder, settings.max_sentence_tokens, "max_sentence_tokens")
    scorer = SetScorer(
        network.to(runtime.device),
        tokenizer,
        settings.max_sentence_tokens,
        settings.max_document_tokens,
        runtime,
    )
    train = scorer.tokenize(job.train[: settings.max_documents])
    dev = scorer.tokenize(job.dev[: settings.max_dev_documents])
    task = SetTask(scorer, train, dev, settings.token_dropout)
    log.info("Training on %d documents", len(train))
    history = fit(network, task, settings, job.out, LEARNING_RATE_FACTORS)
    calibration = asdict(Calibration.fit(scorer.predict(dev)))
    if settings.as_difference:
        save_delta(
            job.out, job.encoder, numpy_weights(network.encoder), numpy_weights(network.head)
        )
    else:
        scorer.save(job.out)
    pair_count = sum(len(document) * (len(document) - 1) // 2 for document in train)
    data = {"train_documents": len(train), "train_pairs": pair_count, "dev_documents": len(dev)}
    return {"runtime": str(runtime), "data": data, "calibration": calibration} | history


def initial_network(job: TrainingJob, runtime: Runtime) -> SetNetwork:
    """Return the network to train: that of `job.start`, or else the encoder with a new head."""
    source = str(base_encoder_folder(job.start).resolve()) if job.start else job.encoder
    config = load_encoder_config(source, job.settings.dropout)
    encoder = load_network(AutoModel, source, config=config, **training_options(runtime))
    network = SetNetwork(encoder)
    if job.start:
        read_verified_card(job.start)  # raises an error if its weights are damaged
        load_trained_weights(network, job.start)
    return network


def numpy_weights(module: torch.nn.Module) -> Weights:
    """Return a module's state dict as NumPy arrays."""
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


class SetTask:
    """The training and dev documents, with the loss and evaluation that the training loop calls.

    The documents stay in gold order. They need no shuffling, as the network cannot see their order.
    """

    def __init__(
        self,
        scorer: SetScorer,
        train: list[TokenIds],
        dev: list[TokenIds],
        token_dropout: float = 0.0,
    ) -> None:
        self.scorer = scorer
        self.train = train
        self.dev = dev
        self.token_dropout = token_dropout
        self.lengths = document_lengths(train)

    def backward(self, batch: np.ndarray) -> float:
        """Set the gradients for the training documents with these indices, and return their loss.

        Gradients are accumulated over micro-batches, so that long documents are never all in memory
        at once.
        """
        documents = [self.train[i] for i in batch]
        if self.token_dropout:
            documents = [drop_tokens(document, self.token_dropout) for document in documents]
        total = 0.0
        for micro_batch in self.scorer.batches(documents):
            outputs = self.scorer.forward([documents[i] for i in micro_batch])
            loss = torch.stack([document_loss(*logits) for logits in outputs]).sum() / len(batch)
            loss.backward()
            total += loss.item()
        return total

    def evaluate(self) -> dict[str, float]:
        """Return the mean loss on dev, its standard error, and the percentage of correct pairs."""
        losses = []
        is_correct = []
        for precedence, steps in self.scorer.predict(self.dev):
            loss = document_loss(torch.from_numpy(precedence), torch.from_numpy(steps))
            losses.append(loss.item())
            is_correct.append(precedence[np.triu_indices(len(precedence), 1)] > 0)
        return {
            "dev_loss": fmean(losses),
            "dev_loss_se": float(np.std(losses)) / len(losses) ** 0.5,
            "dev_accuracy": 100 * float(np.concatenate(is_correct).mean()),
        }


def drop_tokens(document: TokenIds, probability: float) -> TokenIds:
    """Drop tokens at random, so that no sentence can be memorized.

    Each sentence keeps its first and last tokens, which are the special ones.
    """
    sentences = []
    for sentence in document:
        is_kept = torch.rand(len(sentence)) >= probability
        is_kept[[0, -1]] = True
        sentences.append(list(compress(sentence, is_kept.tolist())))
    return sentences


def document_loss(precedence: torch.Tensor, steps: torch.Tensor) -> torch.Tensor:
    """Return the loss of one document's logits, where the gold order is 0, 1, 2, ...

    It is twice the mean logistic loss of the pairs' directions, plus the mean cross-entropy of
    predicting each sentence's successor and predecessor.
    """
    n = len(precedence)
    pair_loss = softplus(-precedence).triu(1).sum() / (n * (n - 1) / 2)
    indices = torch.arange(n + 1, device=steps.device)
    successor_loss = cross_entropy(steps, indices.roll(-1))
    predecessor_loss = cross_entropy(steps.T, indices.roll(1))
    return 2 * pair_loss + (successor_loss + predecessor_loss) / 2
