"""The model card: a JSON file with a model's scorer, settings, data and learning curve.

It is written last, so a folder that has a card is complete.
"""

import shutil
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError
from sentorder.support.hashes import sha256
from sentorder.support.storage import FileFormat, explain_write_errors

CARD = FileFormat("model", 1)
CARD_FILE = "sentorder.json"


def read_card(folder: Path) -> dict[str, Any]:
    """Return a model's card, after checking that no file that it lists is missing or empty.

    A tokenizer whose files are missing would otherwise load without error, and be empty.
    """
    card = CARD.read_json(folder / CARD_FILE)
    for name in card["files"]:
        path = folder / name
        if not path.is_file() or not path.stat().st_size:
            raise InputError(
                f"The model folder {folder} is incomplete: {name} is missing or empty. "
                "Copy or train the model again."
            )
    return card


def read_verified_card(folder: Path, only: str | None = None) -> dict[str, Any]:
    """Return a model's card, after checking the weight files against any hashes that it records.

    `only` restricts the check to the file of that name.
    """
    card = read_card(folder)
    for name, recorded_hash in card.get("sha256", {}).items():
        if only in (None, name) and sha256(folder / name) != recorded_hash:
            raise InputError(
                f"{folder / name} is damaged: its hash is not the one in {CARD_FILE}. "
                "Copy or train the model again."
            )
    return card


def write_card(folder: Path, card: dict[str, Any]) -> None:
    """Write a model's card, adding the list of the folder's files and the hashes of its weights.

    The weight files are also given the card's permissions.
    """
    files = sorted(p.name for p in folder.iterdir() if p.is_file() and p.name != CARD_FILE)
    hashes = {name: sha256(folder / name) for name in files if name.endswith(".safetensors")}
    CARD.write_json(folder / CARD_FILE, card | {"files": files, "sha256": hashes})
    for name in hashes:  # safetensors writes files that only their owner can read
        shutil.copymode(folder / CARD_FILE, folder / name)


def copy_model(out: Path, model: Path, card_updates: dict[str, Any]) -> None:
    """Copy a model's files to `out`, and add `card_updates` to the copy's card."""
    card = read_card(model)
    for name in card["files"]:
        with explain_write_errors(out / name):
            shutil.copyfile(model / name, out / name)
    write_card(out, card | card_updates)
