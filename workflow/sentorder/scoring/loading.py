"""Find and load a trained scorer, from a folder or from the model hub."""

import re
from importlib import import_module
from pathlib import Path

from sentorder.models.card import CARD, CARD_FILE, read_card
from sentorder.models.hub import download_files, explain_hub_errors, fetch_file
from sentorder.models.ready import READY_FOLDER, READY_NAME
from sentorder.scoring.scorers import SCORERS, Scorer
from sentorder.support.errors import InputError, explain_out_of_memory, first_line

HUB_SOURCE_PATTERN = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?")  # owner/name, and a revision
FOLDER_HINT = "Name a folder that `sentorder train` or the workflow wrote."


def model_folder(source: str | Path) -> Path:
    """Return an ordering model's folder, downloading it if necessary.

    `source` is tried as a folder, as the ready model's name, and as `owner/name@revision`.
    """
    folder = Path(source).expanduser()
    if (folder / CARD_FILE).exists():
        return folder
    if source == READY_NAME:
        return READY_FOLDER
    if folder.exists():
        raise InputError(
            f"{folder} has no {CARD_FILE}, so it is incomplete or is not an ordering model. "
            f"{FOLDER_HINT}"
        )
    hub_match = HUB_SOURCE_PATTERN.fullmatch(source) if isinstance(source, str) else None
    # If the parent folder exists, this is probably a mistyped path, so the hub is not asked.
    if not hub_match or folder.parent.is_dir():
        raise InputError(f"The model folder {folder} does not exist. {FOLDER_HINT}")
    name, revision = hub_match.groups()
    return fetch_ordering_model(name, revision)


def fetch_ordering_model(name: str, revision: str | None) -> Path:
    """Return the cached folder of an ordering model on the hub, downloading any missing files."""
    card_path = fetch_file(name, CARD_FILE, revision)
    folder = card_path.parent  # it is named after the commit
    files = CARD.read_json(card_path)["files"]
    if not all((folder / file).exists() for file in files):
        source = f"{name}@{folder.name}"
        with explain_hub_errors([source]):
            download_files(source, files)
    return folder


def model_languages(source: str | Path | None, any_language: bool = False) -> list[str] | None:
    """Return the languages that a model accepts, or None if there is no restriction.

    Only the card is read, so text in another language can be refused before the model loads.
    A `source` of None means the ready model. The result is also None if `any_language` is set, or
    if the model cannot be found or read.
    """
    if any_language:
        return None
    try:
        return read_card(model_folder(source or READY_NAME)).get("languages")
    except InputError:  # loading the model reports this later, after any error in the text
        return None


@explain_out_of_memory()
def load_scorer(folder: Path, precision: str = "auto", device: str = "auto") -> Scorer:
    """Load the scorer in a model folder, through the module that its card names."""
    name = read_card(folder)["scorer"]
    if name not in SCORERS:
        raise InputError(
            f"{folder} has a '{name}' scorer, which this release lacks. Upgrade sentorder."
        )
    try:
        return import_module(SCORERS[name].module).load(folder, precision, device)
    except RuntimeError as error:
        raise InputError(
            f"Cannot load {folder} ({first_line(error)}). Copy or train the model again."
        ) from error
