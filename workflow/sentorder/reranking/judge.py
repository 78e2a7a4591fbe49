"""A judge in a model's folder: a weight for each of a language model's traits."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from sentorder.models.card import read_card, verified_card, write_card
from sentorder.models.hub import at_hand, fetched
from sentorder.models.identity import is_pinned, weights_sha256
from sentorder.models.weights import read_weights
from sentorder.reranking.settings import RerankerConfig
from sentorder.support.errors import InputError
from sentorder.support.storage import FileFormat, writing

JUDGE, JUDGE_FILE = FileFormat("judge", 1), "judge.safetensors"
LANGUAGE_MODEL_HASH = "language_model_sha256"
FITTED_WITH_IT = {"language_model", "k", "margin", "scorer_weight", "weight", "judge_weight"}


def stored_reranking(
    folder: Path, asked: dict[str, Any]
) -> tuple[RerankerConfig, np.ndarray | None]:
    """Return a model's settings, and its judge if the language model is the one it learnt on."""
    card = read_card(folder)
    plain = RerankerConfig(**card.get("rerank", {}) | asked)
    if "judge" in card:
        JUDGE.check(card["judge"], folder / JUDGE_FILE)
    if not is_fitted_with(card, plain.language_model):
        if "language_model" not in asked and LANGUAGE_MODEL_HASH in card:
            raise InputError(
                f"{plain.language_model} is no longer the language model that {folder} was fitted "
                "with: its weights differ. Put that one back, or name one with --language-model."
            )
        return plain, None
    if "judge" not in card:
        return plain, None
    fitted = card["judge"]["rerank"] | {"language_model": plain.language_model}
    return RerankerConfig(**plain.model_dump() | fitted), read_judge(folder)


def is_fitted_with(card: dict[str, Any], language_model: str) -> bool:
    """Say whether a language model has the weights of the one that a card's reranking is for."""
    own = card.get("judge", card).get("rerank", {}).get("language_model")
    recorded = card.get(LANGUAGE_MODEL_HASH)
    if own == language_model and (is_pinned(own) or not recorded):
        return True
    given = at_hand(language_model)
    if not given:  # a report only describes it, and is not worth a download
        return own == language_model
    return recorded == weights_sha256(given)


def language_model_facts(language_model: str) -> dict[str, str]:
    """Return what a card records to know its language model again, under any name."""
    return {LANGUAGE_MODEL_HASH: weights_sha256(fetched(language_model))}


def read_judge(folder: Path) -> np.ndarray:
    verified_card(folder, only=JUDGE_FILE)  # a scorer checks the rest as it loads
    return read_weights(folder / JUDGE_FILE)["weights"]


def carry_judge(source: Path, folder: Path) -> None:
    card = read_card(source)
    if "judge" in card:
        JUDGE.check(card["judge"], source / JUDGE_FILE)
        add_judge(folder, read_judge(source), card["judge"])


def add_judge(folder: Path, weights: np.ndarray, facts: dict[str, Any]) -> None:
    with writing(folder / JUDGE_FILE):
        save_file({"weights": weights.astype(np.float32)}, folder / JUDGE_FILE)
    write_card(folder, read_card(folder) | {"judge": JUDGE.stamp | facts})
