"""The card of a model folder: its scorer, settings, data and learning curve. It is written last."""

from pathlib import Path
from typing import Any

from sentorder.errors import InputError
from sentorder.storage import Format

CARD = Format("model", 1)
CARD_FILE = "sentorder.json"


def write_card(folder: Path, card: dict[str, Any]) -> None:
    files = sorted(path.name for path in folder.iterdir() if path.is_file())
    CARD.write_json(folder / CARD_FILE, card | {"files": [f for f in files if f != CARD_FILE]})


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
