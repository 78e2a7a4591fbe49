"""How the pair scorer is trained."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModelForSequenceClassification

from sentorder.models.runtime import (
    Runtime,
    encoder_config,
    load_network,
    save_pretrained,
    tokenizer_for,
    training_options,
)
from sentorder.models.training import fit
from sentorder.scoring.pair.pairs import Pairs
from sentorder.scoring.pair.scorer import PairScorer
from sentorder.scoring.scorers import Documents, TrainingJob
from sentorder.support.errors import InputError

log = logging.getLogger(__name__)


class PairTask:
    def __init__(self, scorer: PairScorer, train: Documents, dev: Documents, settings: Any) -> None:
        rng = np.random.default_rng(settings.seed)
        self.scorer = scorer
        self.dev = sample(one_direction(Pairs.within(dev), rng), settings.max_dev_pairs, rng)
        pairs = Pairs.within(train)
        self.available = len(pairs)
        if settings.directions == "one":
            pairs = one_direction(pairs, rng)
        too_long = scorer.lengths(pairs) > (settings.drop_above_tokens or np.inf)
        self.dropped = int(too_long.sum())
        self.train = sample(pairs.take(~too_long), settings.max_pairs, rng)
        if not len(self.train):
            raise InputError("Every training pair is too long. Raise `drop_above_tokens`.")
        self.lengths = scorer.lengths(self.train)

    def loss(self, batch: np.ndarray) -> torch.Tensor:
        pairs = self.train.take(batch)
        logits = self.scorer.forward(pairs)
        return binary_cross_entropy_with_logits(logits, labels(pairs).to(logits))

    def evaluate(self) -> dict[str, float]:
        logits, truth = torch.from_numpy(self.scorer.predict(self.dev)), labels(self.dev)
        return {
            "dev_loss": binary_cross_entropy_with_logits(logits, truth.float()).item(),
            "dev_accuracy": 100 * ((logits > 0) == truth).double().mean().item(),
        }


def labels(pairs: Pairs) -> torch.Tensor:
    return torch.from_numpy(pairs.first < pairs.second)


def one_direction(pairs: Pairs, rng: np.random.Generator) -> Pairs:
    pairs = pairs.take(pairs.first < pairs.second)
    flip = rng.random(len(pairs)) < 0.5
    first, second = np.where(flip, [pairs.second, pairs.first], [pairs.first, pairs.second])
    return replace(pairs, first=first, second=second)


def sample(pairs: Pairs, cap: int | None, rng: np.random.Generator) -> Pairs:
    return pairs.take(rng.permutation(len(pairs))[:cap])


def spare_unread_tokens(model: Any) -> None:
    """A classifier reads the first token alone, so the last layer need not finish the others."""
    if model.config.model_type in ("bert", "roberta", "xlm-roberta"):
        ending = model.base_model.encoder.layer[-1].attention.output
        ending.register_forward_pre_hook(lambda _, rows: tuple(each[:, :1] for each in rows))


def fine_tune(job: TrainingJob) -> dict[str, Any]:
    settings = job.settings
    runtime = Runtime.choose(settings.precision, job.device)
    torch.manual_seed(settings.seed)
    config = encoder_config(
        job.encoder, settings.dropout, id2label={0: "after", 1: "before"}, problem_type=None
    )
    config.label2id = {"after": 0, "before": 1}
    options = training_options(runtime) | {"config": config, "ignore_mismatched_sizes": True}
    model = load_network(AutoModelForSequenceClassification, job.encoder, **options)
    model.get_input_embeddings().requires_grad_(settings.train_word_vectors)
    spare_unread_tokens(model)
    tokenizer = tokenizer_for(job.encoder, settings.max_tokens, "max_tokens")
    scorer = PairScorer(model.to(runtime.device), tokenizer, settings.max_tokens, runtime)
    task = PairTask(scorer, job.train, job.dev, settings)
    log.info("Training on %d pairs; %d were too long", len(task.train), task.dropped)
    facts = fit(model, task, settings, job.out)
    save_pretrained(model, tokenizer, job.out)
    data = {"train_pairs": len(task.train), "dropped_pairs": task.dropped}
    data |= {"available_pairs": task.available, "dev_pairs": len(task.dev)}
    return {"runtime": str(runtime), "data": data} | facts
