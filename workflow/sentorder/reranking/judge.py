"""A judge in a model's folder: a weight for each of a language model's traits."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from sentorder.models.card import read_card, verified_card, write_card
from sentorder.models.weights import read_weights
from sentorder.reranking.settings import Rerank
from sentorder.support.storage import Format, writing

JUDGE, JUDGE_FILE = Format("judge", 1), "judge.safetensors"
FITTED_WITH_IT = {"language_model", "k", "margin", "scorer_weight", "weight", "judge_weight"}


def stored_reranking(folder: Path, asked: dict[str, Any]) -> tuple[Rerank, np.ndarray | None]:
    """Return a model's settings and its judge, which understands no other language model."""
    card = read_card(folder)
    plain = Rerank(**card.get("rerank", {}) | asked)
    if "judge" not in card:
        return plain, None
    JUDGE.check(card["judge"], folder / JUDGE_FILE)
    if (fitted := card["judge"]["rerank"])["language_model"] != plain.language_model:
        return plain, None
    verified_card(folder, only=JUDGE_FILE)  # a scorer checks the rest as it loads
    return Rerank(**plain.model_dump() | fitted), read_weights(folder / JUDGE_FILE)["weights"]


def carry_judge(source: Path, folder: Path) -> None:
    weights = stored_reranking(source, {})[1]
    if weights is not None:
        add_judge(folder, weights, read_card(source)["judge"])


def add_judge(folder: Path, weights: np.ndarray, facts: dict[str, Any]) -> None:
    with writing(folder / JUDGE_FILE):
        save_file({"weights": weights.astype(np.float32)}, folder / JUDGE_FILE)
    write_card(folder, read_card(folder) | {"judge": JUDGE.stamp | facts})
