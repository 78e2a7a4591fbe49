"""The description of a model's reranker, which the report's captions are made from.

It is stored beside the reranked orders, so that a report can be made without the model.
"""

from pathlib import Path
from typing import Any

from sentorder.models.card import read_card
from sentorder.reranking.judge import is_fitted_with, read_config_and_judge
from sentorder.reranking.settings import RerankerConfig, ThoroughConfig
from sentorder.support.storage import FileFormat

DESCRIPTION_FORMAT = FileFormat("reranker", 1)
DESCRIPTION_FILE = "reranker.json"


def describe_reranker(model: Path, overrides: dict[str, Any]) -> dict[str, Any]:
    """Return the configs that a model reranks with, and the size of its judge's training set."""
    card = read_card(model)
    config, judge = read_config_and_judge(model, overrides)
    thorough = card.get("thorough")
    return {
        "rerank": public_fields(config),
        "is_fitted_with_language_model": is_fitted_with(card, config.language_model),
        "judge_lists": card["judge"]["lessons"] if judge else None,
        "thorough": public_fields(ThoroughConfig(**thorough)) if thorough else None,
    }


def public_fields(config: RerankerConfig | ThoroughConfig) -> dict[str, Any]:
    """Return a config's fields, with the language model's name in place of its path or revision."""
    source = config.language_model
    name = Path(source).name if Path(source).is_absolute() else source.partition("@")[0]
    return config.model_dump() | {"language_model": name}
