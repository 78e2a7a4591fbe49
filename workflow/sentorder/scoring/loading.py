"""A trained scorer, from a folder or from the model hub."""

import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sentorder.errors import InputError, explaining_memory, first_line
from sentorder.scoring.card import CARD, CARD_FILE, read_card
from sentorder.scoring.hub import download, explaining_hub, hub_file
from sentorder.scoring.ready import READY, READY_NAME
from sentorder.scoring.scorers import SCORERS

HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?")
CURE = "Name a folder that `sentorder train` or the workflow wrote."


def model_folder(source: str | Path) -> Path:
    """Return the folder if there is one, else the ready model or a hub's `owner/name@revision`."""
    folder = Path(source).expanduser()
    if (folder / CARD_FILE).exists():
        return folder
    if source == READY_NAME:
        return READY
    if folder.exists():
        raise InputError(
            f"{folder} has no {CARD_FILE}, so it is half-written or no ordering model. {CURE}"
        )
    found = HUB_NAME.fullmatch(source) if isinstance(source, str) else None
    # A mistyped path inside an existing folder is not worth a request.
    if not found or folder.parent.is_dir():
        raise InputError(f"The model folder {folder} does not exist. {CURE}")
    return from_hub(*found.groups())


def from_hub(name: str, revision: str | None) -> Path:
    card = hub_file(name, CARD_FILE, revision)
    files, source = CARD.read_json(card)["files"], f"{name}@{card.parent.name}"
    if not all((card.parent / file).exists() for file in files):
        with explaining_hub([source]):
            download(source, files)
    return card.parent


@explaining_memory()
def load_scorer(folder: Path, precision: str = "auto", device: str = "auto") -> Any:
    name = read_card(folder)["scorer"]
    if name not in SCORERS:
        raise InputError(f"{folder} has a '{name}' scorer, which this release lacks. Upgrade.")
    if name == "set":
        from sentorder.scoring.int8.set_scorer import Int8SetScorer, suits

        if suits(folder, precision, device):
            return Int8SetScorer(folder)
    try:
        return resolve_name(SCORERS[name].model).load(folder, precision, device)
    except RuntimeError as error:
        raise InputError(
            f"Cannot load {folder} ({first_line(error)}). Copy or train the model again."
        ) from error
