"""Store a set model as a delta: the difference of its weights from the pretrained encoder's.

The delta is quantized to int8, with one scale per row. The pretrained encoder is called its base.
Stored files, settings and messages call the delta a "difference".
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from sentorder.models.card import copy_model, read_card, read_verified_card, write_card
from sentorder.models.hub import fetch_model
from sentorder.models.weights import (
    MODEL_FILE,
    Weights,
    extract_encoder_weights,
    read_weights,
    weights_sha256,
)
from sentorder.scoring.set.base import HEAD_FILE
from sentorder.support.errors import InputError
from sentorder.support.storage import FileFormat, explain_write_errors
from sentorder.support.workspace import atomic_folder

DELTA_FORMAT = FileFormat("difference", 1)
DELTA_FILE = "difference.safetensors"
SCALES_SUFFIX = "/scales"


def required_base_models(card: dict[str, Any]) -> list[str]:
    """Return the pretrained models that a scorer needs to load: a delta's base, or else none."""
    return [card["encoder"]] if DELTA_FILE in card["files"] else []


def base_encoder_folder(folder: Path) -> Path:
    """Return the folder with a model's tokenizer, config and full encoder weights.

    For a delta this is its base, which is downloaded if necessary. Otherwise it is `folder`.
    """
    sources = required_base_models(read_card(folder))
    return fetch_model(sources[0]) if sources else folder


def read_encoder_checkpoint(folder: Path) -> Weights:
    """Return the float32 weights of an encoder that is saved in any format of transformers."""
    if (folder / MODEL_FILE).exists():
        return extract_encoder_weights(read_weights(folder / MODEL_FILE))
    from transformers import AutoModel

    from sentorder.models.runtime import load_network

    network = load_network(AutoModel, str(folder.resolve()), dtype="float32")
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


def read_trained_encoder(folder: Path) -> Weights:
    """Return a set model's fine-tuned encoder weights, adding a delta to its base if it has one."""
    base = base_encoder_folder(folder)
    weights = read_encoder_checkpoint(base)
    if base == folder:
        return weights
    with safe_open(folder / DELTA_FILE, "np") as file:
        stamp = json.loads(file.metadata()["stamp"])
    DELTA_FORMAT.check(stamp, folder / DELTA_FILE)
    if "encoder_sha256" in stamp and stamp["encoder_sha256"] != weights_sha256(base):
        raise InputError(
            f"{base} is no longer the encoder that {folder} was trained from: its weights have "
            "changed. Restore that encoder, or train the model again."
        )
    delta = read_weights(folder / DELTA_FILE)
    for name in delta:
        if not name.endswith(SCALES_SUFFIX):
            weights[name] = weights[name] + delta[name] * delta[name + SCALES_SUFFIX]
    return weights


def check_base_has_weights(encoder: str, names: Iterable[str]) -> None:
    """Raise an error if a pretrained encoder's files lack a weight that a delta would change."""
    base_weights = read_encoder_checkpoint(fetch_model(encoder))
    missing = [name for name in names if name not in base_weights and is_used_by_scorer(name)]
    if missing:
        raise InputError(
            f"The files of {encoder} have no weight named {missing[0]}, so a model cannot be "
            "stored as a difference from it. Remove `as_difference`."
        )


def is_used_by_scorer(name: str) -> bool:
    """Return whether the scorer uses a weight. It uses no pooler, so a checkpoint may lack one."""
    return not name.startswith("pooler.")


def save_delta(folder: Path, encoder: str, encoder_weights: Weights, head_weights: Weights) -> None:
    """Write the delta of `encoder_weights` from the pretrained `encoder`, and the head in float16.

    A tensor that training did not change is left out.
    """
    base = fetch_model(encoder)
    base_weights = read_encoder_checkpoint(base)
    stamp = DELTA_FORMAT.stamp | {"encoder_sha256": weights_sha256(base)}
    delta = {}
    for name, weight in encoder_weights.items():
        if not is_used_by_scorer(name):
            continue
        change = weight - base_weights[name]
        if change.any():
            scales = np.abs(change).max(axis=-1, keepdims=True) / 127
            nonzero_scales = np.where(scales, scales, 1)
            delta[name] = np.rint(change / nonzero_scales).astype(np.int8)
            delta[name + SCALES_SUFFIX] = scales
    with explain_write_errors(folder / DELTA_FILE):
        save_file(delta, folder / DELTA_FILE, {"stamp": json.dumps(stamp)})
    half_precision = {name: weight.astype(np.float16) for name, weight in head_weights.items()}
    with explain_write_errors(folder / HEAD_FILE):
        save_file(half_precision, folder / HEAD_FILE)


def copy_model_as_delta(out: Path, model: Path, card_updates: dict[str, Any]) -> None:
    """Copy a set model to `out` as a delta, and add `card_updates` to the copy's card.

    The model's encoder should have a pinned revision, since the delta is only valid with it.
    """
    card = read_verified_card(model)
    with atomic_folder(out, out.with_name(f".{out.name}.partial")) as folder:
        if required_base_models(card):  # already a delta, which quantizing again could change
            copy_model(folder, model, card_updates)
        else:
            head_weights = read_weights(model / HEAD_FILE)
            save_delta(folder, card["encoder"], read_trained_encoder(model), head_weights)
            write_card(folder, card | card_updates)
