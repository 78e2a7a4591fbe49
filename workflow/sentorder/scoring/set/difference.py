"""A set model that is stored as its difference from a hub encoder, in 8 bits a weight."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from sentorder.models.card import copy_model, read_card, verified_card, write_card
from sentorder.models.hub import fetched
from sentorder.models.identity import weights_sha256
from sentorder.models.weights import ENCODER_FILE, Weights, encoder_part, read_weights
from sentorder.scoring.set.design import HEAD_FILE
from sentorder.support.errors import InputError
from sentorder.support.storage import FileFormat, writing
from sentorder.support.workspace import building

DIFFERENCE = FileFormat("difference", 1)
DIFFERENCE_FILE = "difference.safetensors"
SCALES = "/scales"


def base_of(folder: Path) -> Path:
    """Return the folder that has a model's tokenizer and configuration, and weights to start on."""
    return next(map(fetched, hub_needs(read_card(folder))), folder)


def hub_needs(card: dict[str, Any]) -> list[str]:
    return [card["encoder"]] if DIFFERENCE_FILE in card["files"] else []


def read_encoder(folder: Path) -> Weights:
    """Return an encoder's weights in 32 bits, however its folder stores them."""
    if (folder / ENCODER_FILE).exists():
        return encoder_part(read_weights(folder / ENCODER_FILE))
    from transformers import AutoModel

    from sentorder.models.runtime import load_network

    network = load_network(AutoModel, str(folder.resolve()), dtype="float32")
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


def encoder_weights(folder: Path) -> Weights:
    weights = read_encoder(base := base_of(folder))
    if base != folder:
        with safe_open(folder / DIFFERENCE_FILE, "np") as file:
            stamp = json.loads(file.metadata()["stamp"])
        DIFFERENCE.check(stamp, folder / DIFFERENCE_FILE)
        if "encoder_sha256" in stamp and stamp["encoder_sha256"] != weights_sha256(base):
            raise InputError(
                f"{base} is no longer the encoder that {folder} is a difference from: its weights "
                "differ. Put that one back, or train the model again."
            )
        changes = read_weights(folder / DIFFERENCE_FILE)
        for name in (name for name in changes if not name.endswith(SCALES)):
            weights[name] = weights[name] + changes[name] * changes[name + SCALES]
    return weights


def check_base(encoder: str, names: Iterable[str]) -> None:
    """Refuse an encoder whose files lack some of the weights that a difference would change."""
    stored = read_encoder(fetched(encoder))
    if missing := [name for name in names if name not in stored and is_used(name)]:
        raise InputError(
            f"The files of {encoder} have no weight named {missing[0]}, so a model cannot be "
            "stored as a difference from it. Remove `as_difference`."
        )


def is_used(name: str) -> bool:
    """A checkpoint may lack the pooler, which the scorer does not use."""
    return not name.startswith("pooler.")


def save_difference(folder: Path, encoder: str, trained: Weights, head: Weights) -> None:
    base = read_encoder(fetched(encoder))
    stamp = DIFFERENCE.stamp | {"encoder_sha256": weights_sha256(fetched(encoder))}
    changes = {}
    for name, weights in trained.items():
        if is_used(name) and (change := weights - base[name]).any():
            scales = np.abs(change).max(axis=-1, keepdims=True) / 127
            changes[name] = np.rint(change / np.where(scales, scales, 1)).astype(np.int8)
            changes[name + SCALES] = scales
    with writing(folder / DIFFERENCE_FILE):
        save_file(changes, folder / DIFFERENCE_FILE, {"stamp": json.dumps(stamp)})
    with writing(folder / HEAD_FILE):
        save_file({name: a.astype(np.float16) for name, a in head.items()}, folder / HEAD_FILE)


def write_difference(out: Path, model: Path, facts: dict[str, Any]) -> None:
    """Store a set model whose encoder has a pinned revision. `facts` are added to its card."""
    card = verified_card(model)
    with building(out, out.with_name(f".{out.name}.partial")) as folder:
        if hub_needs(card):  # to round it again could move its bits
            copy_model(folder, model, facts)
        else:
            head = read_weights(model / HEAD_FILE)
            save_difference(folder, card["encoder"], encoder_weights(model), head)
            write_card(folder, card | facts)
