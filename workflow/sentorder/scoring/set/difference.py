"""A set model that is stored as its difference from a hub encoder, in 8 bits a weight."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from sentorder.models.card import copy_model, read_card, verified_card, write_card
from sentorder.models.hub import fetched
from sentorder.models.weights import ENCODER_FILE, Weights, encoder_part, read_weights
from sentorder.scoring.set.design import HEAD_FILE
from sentorder.support.storage import Format, writing
from sentorder.support.workspace import building

DIFFERENCE = Format("difference", 1)
DIFFERENCE_FILE = "difference.safetensors"
SCALES = "/scales"


def base_of(folder: Path) -> Path:
    """Return the folder that has a model's tokenizer and configuration, and weights to start on."""
    return next(map(fetched, hub_needs(read_card(folder))), folder)


def hub_needs(card: dict[str, Any]) -> list[str]:
    return [card["encoder"]] if DIFFERENCE_FILE in card["files"] else []


def read_encoder(folder: Path) -> Weights:
    return encoder_part(read_weights(folder / ENCODER_FILE))


def encoder_weights(folder: Path) -> Weights:
    weights = read_encoder(base := base_of(folder))
    if base != folder:
        with safe_open(folder / DIFFERENCE_FILE, "np") as file:
            DIFFERENCE.check(json.loads(file.metadata()["stamp"]), folder / DIFFERENCE_FILE)
        changes = read_weights(folder / DIFFERENCE_FILE)
        for name in (name for name in changes if not name.endswith(SCALES)):
            weights[name] = weights[name] + changes[name] * changes[name + SCALES]
    return weights


def save_difference(folder: Path, encoder: str, trained: Weights, head: Weights) -> None:
    base, changes = read_encoder(fetched(encoder)), {}
    for name, weights in trained.items():
        # A checkpoint may lack the pooler, which the scorer does not use.
        if not name.startswith("pooler.") and (change := weights - base[name]).any():
            scales = np.abs(change).max(axis=-1, keepdims=True) / 127
            changes[name] = np.rint(change / np.where(scales, scales, 1)).astype(np.int8)
            changes[name + SCALES] = scales
    with writing(folder / DIFFERENCE_FILE):
        save_file(changes, folder / DIFFERENCE_FILE, {"stamp": json.dumps(DIFFERENCE.stamp)})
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
