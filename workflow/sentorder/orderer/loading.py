"""Load an ordering model, together with the language model that reranks its orders."""

import logging
from pathlib import Path
from typing import Any

from sentorder.models.card import read_card
from sentorder.models.hub import fetch_models
from sentorder.models.ready import READY_NAME
from sentorder.reranking.judge import read_config_and_judge
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig
from sentorder.scoring.loading import load_scorer, model_folder
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.set.delta import required_base_models

# This is appended to the error for a failed download.
NO_RERANK_HINT = ". With --no-rerank, or rerank=False, no language model is needed"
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
    should_rerank = "rerank" in card if rerank is None else rerank
    if not should_rerank:
        return load_scorer(folder, precision, device), card, None
    from sentorder.reranking.language import load_language_model

    overrides = {} if rerank in (None, True) else {"language_model": str(rerank)}
    language_model_name = RerankerConfig(**card.get("rerank", {}) | overrides).language_model
    fetch_models([*required_base_models(card), language_model_name], NO_RERANK_HINT)
    settings, judge = read_config_and_judge(folder, overrides)
    if judge is None and "judge" in card:
        log.warning(NO_JUDGE_WARNING, language_model_name)
    scorer = load_scorer(folder, precision, device)
    language_model = load_language_model(settings.language_model, precision, device)
    return scorer, card, Reranker(language_model, settings, judge)
