"""Fine-tune the pair scorer, as a binary classifier of sentence pairs."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModelForSequenceClassification

from sentorder.models.runtime import (
    Runtime,
    load_encoder_config,
    load_network,
    load_tokenizer,
    save_pretrained,
    training_options,
)
from sentorder.models.training import fit
from sentorder.scoring.pair.base import Pairs
from sentorder.scoring.pair.scorer import PairScorer
from sentorder.scoring.scorers import Documents, TrainingJob
from sentorder.support.errors import InputError

log = logging.getLogger(__name__)


def fine_tune(job: TrainingJob) -> dict[str, Any]:
    """Train a pair scorer, save it in `job.out`, and return the entries for its card."""
    settings = job.settings
    runtime = Runtime.choose(settings.precision, job.device)
    torch.manual_seed(settings.seed)
    config = load_encoder_config(
        job.encoder, settings.dropout, id2label={0: "after", 1: "before"}, problem_type=None
    )
    config.label2id = {"after": 0, "before": 1}
    options = training_options(runtime) | {"config": config, "ignore_mismatched_sizes": True}
    model = load_network(AutoModelForSequenceClassification, job.encoder, **options)
    model.get_input_embeddings().requires_grad_(settings.train_word_vectors)
    keep_only_first_token_in_last_layer(model)
    tokenizer = load_tokenizer(job.encoder, settings.max_tokens, "max_tokens")
    scorer = PairScorer(model.to(runtime.device), tokenizer, settings.max_tokens, runtime)
    task = PairTask(scorer, job.train, job.dev, settings)
    log.info("Training on %d pairs; %d were too long", len(task.train), task.dropped_count)
    history = fit(model, task, settings, job.out)
    save_pretrained(model, tokenizer, job.out)
    data = {
        "train_pairs": len(task.train),
        "dropped_pairs": task.dropped_count,
        "available_pairs": task.available_count,
        "dev_pairs": len(task.dev),
    }
    return {"runtime": str(runtime), "data": data} | history


class PairTask:
    """The training and dev pairs, with the loss and the evaluation that the training loop calls.

    Training leaves out the pairs above `drop_above_tokens`. Dev has one direction of each pair.
    """

    def __init__(self, scorer: PairScorer, train: Documents, dev: Documents, settings: Any) -> None:
        rng = np.random.default_rng(settings.seed)
        self.scorer = scorer
        dev_pairs = keep_one_direction(Pairs.from_documents(dev), rng)
        self.dev = sample_pairs(dev_pairs, settings.max_dev_pairs, rng)
        pairs = Pairs.from_documents(train)
        self.available_count = len(pairs)
        if settings.directions == "one":
            pairs = keep_one_direction(pairs, rng)
        is_too_long = scorer.pair_lengths(pairs) > (settings.drop_above_tokens or np.inf)
        self.dropped_count = int(is_too_long.sum())
        self.train = sample_pairs(pairs.take(~is_too_long), settings.max_pairs, rng)
        if not len(self.train):
            raise InputError("Every training pair is too long. Raise `drop_above_tokens`.")
        self.lengths = scorer.pair_lengths(self.train)

    def backward(self, batch: np.ndarray) -> float:
        """Set the gradients for the training pairs with these indices, and return their loss."""
        pairs = self.train.take(batch)
        logits = self.scorer.forward(pairs)
        loss = binary_cross_entropy_with_logits(logits, gold_labels(pairs).to(logits))
        loss.backward()
        return loss.item()

    def evaluate(self) -> dict[str, float]:
        """Return the dev pairs' mean loss, its standard error, and the accuracy in percent."""
        logits = torch.from_numpy(self.scorer.predict(self.dev))
        labels = gold_labels(self.dev)
        losses = binary_cross_entropy_with_logits(logits, labels.float(), reduction="none")
        return {
            "dev_loss": losses.mean().item(),
            "dev_loss_se": losses.std(correction=0).item() / len(losses) ** 0.5,
            "dev_accuracy": 100 * ((logits > 0) == labels).double().mean().item(),
        }


def gold_labels(pairs: Pairs) -> torch.Tensor:
    """Return whether each pair's first sentence comes first, for documents in gold order."""
    return torch.from_numpy(pairs.first < pairs.second)


def keep_one_direction(pairs: Pairs, rng: np.random.Generator) -> Pairs:
    """Keep one of the two directions of each pair, chosen at random."""
    pairs = pairs.take(pairs.first < pairs.second)
    is_flipped = rng.random(len(pairs)) < 0.5
    first = np.where(is_flipped, pairs.second, pairs.first)
    second = np.where(is_flipped, pairs.first, pairs.second)
    return replace(pairs, first=first, second=second)


def sample_pairs(pairs: Pairs, max_pairs: int | None, rng: np.random.Generator) -> Pairs:
    """Return at most `max_pairs` pairs, or all if that is None, in random order."""
    return pairs.take(rng.permutation(len(pairs))[:max_pairs])


def keep_only_first_token_in_last_layer(model: Any) -> None:
    """Make the last layer of BERT or RoBERTa drop all tokens but the first, after its attention.

    The classifier uses only that token, so this saves time and changes no gradient.
    """

    def keep_first_token(_: Any, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
        return tuple(hidden_states[:, :1] for hidden_states in inputs)

    if model.config.model_type in ("bert", "roberta", "xlm-roberta"):
        attention_output = model.base_model.encoder.layer[-1].attention.output
        attention_output.register_forward_pre_hook(keep_first_token)
