"""The train stage of the pair scorer."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sentorder.corpora.documents import read_documents
from sentorder.errors import InputError, explaining_memory
from sentorder.scoring.card import write_card
from sentorder.scoring.pair import Pairs, PairScorer
from sentorder.scoring.runtime import Runtime, encoder_config, load_pretrained, save_pretrained
from sentorder.scoring.settings import PairTraining
from sentorder.scoring.training import best_point, fit

log = logging.getLogger(__name__)


class PairTask:
    def __init__(
        self,
        scorer: PairScorer,
        train: list[list[str]],
        dev: list[list[str]],
        settings: PairTraining,
    ) -> None:
        rng = np.random.default_rng(settings.seed)
        self.scorer = scorer
        self.dev = sample(one_direction(Pairs.within(dev), rng), settings.max_dev_pairs, rng)
        pairs = Pairs.within(train)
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


@explaining_memory()
def train(
    out: Path, splits: Path, encoder: str, settings: PairTraining, device: str = "auto"
) -> None:
    """Fine-tune `encoder` on a dataset's train split, and write the model folder `out`."""
    runtime = Runtime.choose(settings.precision, device)
    torch.manual_seed(settings.seed)
    config = encoder_config(
        encoder, settings.dropout, id2label={0: "after", 1: "before"}, problem_type=None
    )
    config.label2id = {"after": 0, "before": 1}
    # On a CPU the fused attention kernel has a slow backward pass.
    attention = {"attn_implementation": "eager"} if runtime.device.type == "cpu" else {}
    model = load_pretrained(
        AutoModelForSequenceClassification,
        encoder,
        config=config,
        dtype=torch.float32,
        ignore_mismatched_sizes=True,
        **attention,
    ).to(runtime.device)
    tokenizer = load_pretrained(AutoTokenizer, encoder)
    if settings.max_tokens > tokenizer.model_max_length:
        raise InputError(
            f"{settings.encoder} reads at most {tokenizer.model_max_length} tokens. "
            "Lower `max_tokens`."
        )
    train_documents, dev_documents = (
        [list(document.sentences) for document in read_documents(splits / f"{split}.parquet")]
        for split in ("train", "dev")
    )
    scorer = PairScorer(model, tokenizer, settings.max_tokens, runtime)
    task = PairTask(scorer, train_documents, dev_documents, settings)
    log.info("Training on %d pairs; %d were too long", len(task.train), task.dropped)
    curve = fit(model, task, settings, out / "resume" / "checkpoint.safetensors")
    save_pretrained(model, tokenizer, out)
    card = {
        "scorer": "pair",
        "settings": settings.model_dump(),
        "encoder": settings.encoder if Path(encoder).is_dir() else encoder,
        "runtime": str(runtime),
        "data": {
            "train_documents": len(train_documents),
            "train_pairs": len(task.train),
            "dropped_pairs": task.dropped,
            "dev_pairs": len(task.dev),
        },
        "metrics": best_point(curve, settings),
        "curve": curve,
    }
    write_card(out, card)
