"""A trained scorer, from a folder or from the model hub."""

import re
from importlib import import_module
from pathlib import Path

from sentorder.models.card import CARD, CARD_FILE, read_card
from sentorder.models.hub import download, explaining_hub, hub_file
from sentorder.models.ready import READY, READY_NAME
from sentorder.scoring.scorers import SCORERS, Scorer
from sentorder.support.errors import InputError, explaining_memory, first_line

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


def languages_of(source: str | Path | None, any_language: bool = False) -> list[str] | None:
    """Return the languages in a model's card, so that other text is refused before it loads."""
    if any_language:
        return None
    try:
        return read_card(model_folder(source or READY_NAME)).get("languages")
    except InputError:  # loading will say so, after any fault in the text
        return None


def from_hub(name: str, revision: str | None) -> Path:
    card = hub_file(name, CARD_FILE, revision)
    files, source = CARD.read_json(card)["files"], f"{name}@{card.parent.name}"
    if not all((card.parent / file).exists() for file in files):
        with explaining_hub([source]):
            download(source, files)
    return card.parent


@explaining_memory()
def load_scorer(folder: Path, precision: str = "auto", device: str = "auto") -> Scorer:
    name = read_card(folder)["scorer"]
    if name not in SCORERS:
        raise InputError(f"{folder} has a '{name}' scorer, which this release lacks. Upgrade.")
    try:
        return import_module(SCORERS[name].module).load(folder, precision, device)
    except RuntimeError as error:
        raise InputError(
            f"Cannot load {folder} ({first_line(error)}). Copy or train the model again."
        ) from error
