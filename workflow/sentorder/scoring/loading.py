"""A trained scorer, from a folder or from the model hub."""

import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sentorder.errors import InputError
from sentorder.scoring.card import CARD, CARD_FILE, read_card
from sentorder.scoring.hub import hub_file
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
    return download(*found.groups())


def download(name: str, revision: str | None) -> Path:
    def fetch(file: str, commit: str | None) -> Path:
        try:
            return hub_file(name, file, commit)
        except Exception as error:  # the hub client's errors share no base class
            raise InputError(
                f"'{name}' is no folder, and the model hub does not give its {file} "
                f"({type(error).__name__}). {CURE}"
            ) from error

    card = fetch(CARD_FILE, revision)
    for file in CARD.read_json(card)["files"]:
        fetch(file, card.parent.name)
    return card.parent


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
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(
            f"Cannot load {folder} ({cause}). Copy or train the model again."
        ) from error
