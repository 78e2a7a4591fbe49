"""Read and write a model's judge: adapters for a language model, and a head on its hidden states.

A judge is valid only for the language model that it was trained on. The model card identifies that
one by the hash of its weights.
"""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import save_file

from sentorder.models.card import read_card, read_verified_card, write_card
from sentorder.models.hub import fetch_model, find_on_disk, is_pinned
from sentorder.models.weights import Weights, open_weights, weights_sha256
from sentorder.reranking.language import load_language_model
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig
from sentorder.support.errors import InputError
from sentorder.support.storage import FileFormat, explain_write_errors

JUDGE_FORMAT = FileFormat("judge", 2)
JUDGE_FILE = "judge.safetensors"
HEAD_KEY = "weights"  # in that file; every other tensor is part of an adapter
LANGUAGE_MODEL_HASH_KEY = "language_model_sha256"
# The fields of `RerankerConfig` that are stored with a judge, and override the card's `rerank`.
JUDGE_CONFIG_FIELDS = {
    "language_model",
    "k",
    "margin",
    "search",
    "scorer_weight",
    "weight",
    "judge_weight",
    "link_weight",
    "link_judge_weight",
    "long_precedence_weight",
}
# Version 1 has no adapters, and no weights for links. Links had this share of its `judge_weight`.
VERSION_1_LINK_SHARE = 1.4


class Judge(NamedTuple):
    """A stored judge."""

    head: np.ndarray  # one weight for each of `OrderFeatures.judge_features`
    adapter_file: Path | None  # None if the judge has no adapters


def load_reranker(
    folder: Path, overrides: dict[str, Any], precision: str, device: str = "auto"
) -> Reranker:
    """Return a model's reranker, with the config and judge of `read_config_and_judge`."""
    config, judge = read_config_and_judge(folder, overrides)
    head, adapters = judge or (None, None)
    model = load_language_model(config.language_model, precision, device, adapters=adapters)
    return Reranker(model, config, head)


def read_config_and_judge(
    folder: Path, overrides: dict[str, Any]
) -> tuple[RerankerConfig, Judge | None]:
    """Return a model's reranker config with `overrides`, and its judge or None.

    The judge, and the fields stored with it, apply only if the language model is the one that it
    was trained on. If the card's own language model has changed on disk, raise an error.
    """
    card = read_card(folder)
    config = RerankerConfig(**card.get("rerank", {}) | overrides)
    if "judge" in card:
        JUDGE_FORMAT.check(card["judge"], folder / JUDGE_FILE)
    if not is_fitted_with(card, config.language_model):
        if "language_model" not in overrides and LANGUAGE_MODEL_HASH_KEY in card:
            raise InputError(
                f"{config.language_model} is no longer the language model that {folder} was fitted "
                "with: its weights have changed. Restore it, or name one with --language-model."
            )
        return config, None
    if "judge" not in card:
        return config, None
    judge_fields = card["judge"]["rerank"] | {"language_model": config.language_model}
    if card["judge"]["version"] == 1:
        judge_fields["link_judge_weight"] = VERSION_1_LINK_SHARE * judge_fields["judge_weight"]
    return RerankerConfig(**config.model_dump() | judge_fields), read_judge(folder)


def is_fitted_with(card: dict[str, Any], language_model: str) -> bool:
    """Return whether a card's reranker was fitted with this language model, under any name.

    The hashes of the weights are compared, unless the name is the card's and is pinned to a commit.
    Only the names are compared if the language model is not on disk.
    """
    fitted_source = card.get("judge", card).get("rerank", {}).get("language_model")
    fitted_hash = card.get(LANGUAGE_MODEL_HASH_KEY)
    has_same_name = fitted_source == language_model
    if has_same_name and (is_pinned(fitted_source) or not fitted_hash):
        return True
    folder = find_on_disk(language_model)
    if not folder:  # a report only describes the model, and should not download it
        return has_same_name
    return fitted_hash == weights_sha256(folder)


def language_model_identity(language_model: str) -> dict[str, str]:
    """Return the card entry that identifies a language model by the hash of its weights."""
    return {LANGUAGE_MODEL_HASH_KEY: weights_sha256(fetch_model(language_model))}


def reranker_card_entries(model: Path) -> dict[str, Any]:
    """Return the card entries that give another model this one's reranker, except for its judge.

    The language model is fetched, and an error is raised if its weights have changed.
    """
    card = read_card(model)
    entries: dict[str, Any] = {key: card[key] for key in ("rerank", "thorough") if key in card}
    if "rerank" in card:
        entries |= language_model_identity(RerankerConfig(**card["rerank"]).language_model)
        read_config_and_judge(model, {})
    return entries


def read_judge(folder: Path) -> Judge:
    """Return a model's judge, after checking the hash of its file."""
    read_verified_card(folder, only=JUDGE_FILE)  # the scorer checks the other files as it loads
    path = folder / JUDGE_FILE
    with open_weights(path) as file:
        has_adapters = len(file.keys()) > 1
        return Judge(file.get_tensor(HEAD_KEY), path if has_adapters else None)


def add_judge(
    folder: Path, head: np.ndarray, adapters: Weights, card_entry: dict[str, Any]
) -> None:
    """Write a judge's weights to a model folder, and `card_entry` under `judge` in its card."""
    tensors = {name: np.ascontiguousarray(each, np.float16) for name, each in adapters.items()}
    tensors[HEAD_KEY] = head.astype(np.float32)
    with explain_write_errors(folder / JUDGE_FILE):
        save_file(tensors, folder / JUDGE_FILE)
    write_card(folder, read_card(folder) | {"judge": JUDGE_FORMAT.stamp | card_entry})


def copy_judge(source: Path, destination: Path) -> None:
    """Copy the judge of the model `source`, if it has one, to the model `destination`."""
    card = read_verified_card(source, only=JUDGE_FILE)
    if "judge" in card:
        JUDGE_FORMAT.check(card["judge"], source / JUDGE_FILE)
        with explain_write_errors(destination / JUDGE_FILE):
            shutil.copyfile(source / JUDGE_FILE, destination / JUDGE_FILE)
        write_card(destination, read_card(destination) | {"judge": card["judge"]})
