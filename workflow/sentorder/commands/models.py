"""The model that a command takes when none is named."""

import logging
from pathlib import Path

from sentorder.commands.working_copy import enclosing_copy
from sentorder.errors import InputError
from sentorder.scoring.ready import READY

TRAINING = {"ordering": "CORPUS", "titles": "MARKDOWN_FOLDER"}

log = logging.getLogger(__name__)


def default_model(task: str) -> Path:
    """Return the ready model or, in a working copy, its first trained one: `set` before `pair`."""
    training = f"`sentorder train {TRAINING[task]} --out FOLDER`"
    if not (root := enclosing_copy()):
        return READY
    from sentorder.pipeline.params import load_settings

    settings = load_settings(root / "params.yaml")
    places = ("checking", "set_reranking", "set", "pair") if task == "ordering" else ("",)
    for name, dataset in settings.chosen.datasets.items():
        for place in places if dataset.task == task else ():
            folder = root / settings.data / "models" / name / place
            if any(folder.glob("*.key")):
                log.info("Using the model in %s", folder)
                return folder
    raise InputError(
        f"The experiment '{settings.experiment}' in {root} has no trained model for {task}. "
        f"Run `sentorder run`, or make one with {training} and pass --model FOLDER. "
        "--model general needs no training."
    )


def reranking(is_wanted: bool | None, language_model: str | None) -> bool | str | None:
    """Return `Orderer.load`'s `rerank`."""
    if language_model and is_wanted is False:
        raise InputError("--language-model asks for what --no-rerank forbids. Drop one.")
    return language_model or is_wanted
