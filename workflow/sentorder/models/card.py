"""The card of a model folder: its scorer, settings, data and learning curve. It is written last."""

import shutil
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError
from sentorder.support.hashes import sha256
from sentorder.support.storage import FileFormat, writing

CARD = FileFormat("model", 1)
CARD_FILE = "sentorder.json"


def write_card(folder: Path, card: dict[str, Any]) -> None:
    files = sorted(p.name for p in folder.iterdir() if p.is_file() and p.name != CARD_FILE)
    hashes = {name: sha256(folder / name) for name in files if name.endswith(".safetensors")}
    CARD.write_json(folder / CARD_FILE, card | {"files": files, "sha256": hashes})
    for name in hashes:  # safetensors writes files that only their owner can read
        shutil.copymode(folder / CARD_FILE, folder / name)


def copy_model(out: Path, model: Path, facts: dict[str, Any]) -> None:
    """`facts` are added to the copy's card."""
    card = read_card(model)
    for name in card["files"]:
        with writing(out / name):
            shutil.copyfile(model / name, out / name)
    write_card(out, card | facts)


def verified_card(folder: Path, only: str | None = None) -> dict[str, Any]:
    """Return the card of a folder whose weights are as they were written, if the card can tell."""
    card = read_card(folder)
    for name, recorded in card.get("sha256", {}).items():
        if only in (None, name) and sha256(folder / name) != recorded:
            raise InputError(
                f"{folder / name} is damaged: its hash is not the one in {CARD_FILE}. "
                "Copy or train the model again."
            )
    return card


def read_card(folder: Path) -> dict[str, Any]:
    """Return the card of a whole folder. Without its files a tokenizer would load, and be empty."""
    card = CARD.read_json(folder / CARD_FILE)
    for name in card["files"]:
        if not (folder / name).is_file() or not (folder / name).stat().st_size:
            raise InputError(
                f"The model folder {folder} is incomplete: {name} is missing or empty. "
                "Copy or train the model again."
            )
    return card
