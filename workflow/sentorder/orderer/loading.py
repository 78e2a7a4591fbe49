"""An ordering model, with the language model that reranks its orders."""

import logging
from pathlib import Path
from typing import Any

from sentorder.models.card import read_card
from sentorder.models.hub import fetch_all
from sentorder.models.ready import READY_NAME
from sentorder.reranking.judge import stored_reranking
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig
from sentorder.scoring.loading import load_scorer, model_folder
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.set.difference import hub_needs

WITHOUT_RERANKING = ". With --no-rerank, or rerank=False, no language model is needed"
WITHOUT_JUDGE = "%s is not the language model that the judge learnt on, so it reranks alone."

log = logging.getLogger(__name__)


def load_model(
    source: str | Path | None, precision: str, device: str, rerank: bool | str | Path | None
) -> tuple[Scorer, dict[str, Any], Reranker | None]:
    """The arguments are those of `Orderer.load`. Return the scorer, its card and its reranker."""
    card = read_card(folder := model_folder(source or READY_NAME))
    if not ("rerank" in card if rerank is None else rerank):
        return load_scorer(folder, precision, device), card, None
    from sentorder.reranking.language.loading import load_language_model

    named = {} if rerank in (None, True) else {"language_model": str(rerank)}
    wanted = RerankerConfig(**card.get("rerank", {}) | named).language_model
    fetch_all([*hub_needs(card), wanted], WITHOUT_RERANKING)
    settings, judge = stored_reranking(folder, named)
    if judge is None and "judge" in card:
        log.warning(WITHOUT_JUDGE, wanted)
    scorer = load_scorer(folder, precision, device)
    language_model = load_language_model(settings.language_model, precision, device)
    return scorer, card, Reranker(language_model, settings, judge)
