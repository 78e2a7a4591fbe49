"""Load an ordering model, together with the language model that reranks its orders."""

import logging
from pathlib import Path
from typing import Any

from sentorder.models.card import read_card
from sentorder.models.hub import fetch_models, is_pinned
from sentorder.models.ready import READY_NAME
from sentorder.models.weights import file_sha256
from sentorder.reranking.judge import load_reranker
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig, ThoroughConfig
from sentorder.reranking.thorough import Rereader
from sentorder.scoring.loading import load_scorer, model_folder
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.set.delta import required_base_models
from sentorder.support.errors import InputError

# These are appended to the error for a failed download.
NO_RERANK_HINT = ". With --no-rerank, or rerank=False, no language model is needed"
NOT_THOROUGH_HINT = ". Only --thorough, or thorough=True, needs this model"
NO_JUDGE_WARNING = (
    "%s is not the language model that the judge was trained on, so it reranks without the judge."
)

log = logging.getLogger(__name__)


def load_model(
    source: str | Path | None, precision: str, device: str, rerank: bool | str | Path | None
) -> tuple[Scorer, dict[str, Any], Reranker | None]:
    """Return a model's scorer, card and reranker. The arguments are those of `Orderer.load`.

    Missing pretrained models are downloaded. The reranker is None if reranking is off.
    """
    folder = model_folder(source or READY_NAME)
    card = read_card(folder)
    language_model_name = choose_language_model(card, rerank)
    if language_model_name is None:
        return load_scorer(folder, precision, device), card, None
    fetch_models([*required_base_models(card), language_model_name], NO_RERANK_HINT)
    scorer = load_scorer(folder, precision, device)
    reranker = load_reranker(folder, rerank_overrides(rerank), precision, device)
    if reranker.judge is None and "judge" in card:
        log.warning(NO_JUDGE_WARNING, language_model_name)
    return scorer, card, reranker


def load_rereader(card: dict[str, Any], precision: str, device: str) -> Rereader:
    """Return the larger language model of thorough mode, downloading it if it is missing."""
    config = ThoroughConfig(**card.get("thorough", {}))
    fetch_models([config.language_model], NOT_THOROUGH_HINT)
    return Rereader.load(config, precision, device)


def rerank_for_thorough(rerank: bool | str | Path | None) -> bool | str | Path:
    """Return the argument `rerank` of `Orderer.load` for thorough mode, which builds on it."""
    if rerank is False:
        raise InputError("--thorough cannot be used with --no-rerank, or rerank=False. Drop one.")
    return rerank or True


def rerank_overrides(rerank: bool | str | Path | None) -> dict[str, Any]:
    """Return the reranker settings that the argument `rerank` of `Orderer.load` replaces."""
    return {} if rerank in (None, True) else {"language_model": str(rerank)}


def choose_language_model(card: dict[str, Any], rerank: bool | str | Path | None) -> str | None:
    """Return the name or folder of the language model to rerank with, or None for no reranking."""
    should_rerank = "rerank" in card if rerank is None else rerank
    if not should_rerank:
        return None
    return RerankerConfig(**card.get("rerank", {}) | rerank_overrides(rerank)).language_model


def identify_model(
    source: str | Path | None, rerank: bool | str | Path | None, thorough: bool = False
) -> dict[str, Any]:
    """Return a JSON value that changes whenever `Orderer.load` would load different models.

    Nothing is loaded.
    """
    folder = model_folder(source or READY_NAME)
    card = read_card(folder)
    identity = {"card": card, "files": [file_sha256(folder / name) for name in card["files"]]}
    if thorough:
        rerank = rerank_for_thorough(rerank)
        config = ThoroughConfig(**card.get("thorough", {}))
        identity["thorough"] = identify_language_model(config.language_model, NOT_THOROUGH_HINT)
    if language_model := choose_language_model(card, rerank):
        identity["language_model"] = identify_language_model(language_model, NO_RERANK_HINT)
    return identity


def identify_language_model(source: str, hint: str) -> Any:
    """Return a language model's name if it is pinned to a commit, and else its files' hashes.

    The files may have to be downloaded. `hint` is appended to the error if that fails.
    """
    if is_pinned(source):
        return source
    (folder,) = fetch_models([source], hint)
    return {file.name: file_sha256(file) for file in folder.iterdir() if file.is_file()}
