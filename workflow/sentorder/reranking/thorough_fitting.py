"""The stage that fits the weights of thorough mode, by the likelihood of dev's gold orders."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from sentorder.corpora.documents import interleave, read_documents
from sentorder.models.card import copy_model
from sentorder.reranking.fitting import fit_fields, make_dev_example, reranking_inputs
from sentorder.reranking.judge import load_reranker
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankSettings, ThoroughConfig, ThoroughSettings
from sentorder.reranking.thorough import Comparison, Rereader, revise, widen
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Terms
from sentorder.scoring.stage import score_documents
from sentorder.support.progress import track_progress

FITTED_FIELDS = {"prior_weight", "weight", "decay", "bonus"}


class RereadExample(NamedTuple):
    """One dev document whose gold order is among the orders that were reread."""

    log_odds: np.ndarray  # the reranker's, for each of those orders, the best first
    comparison: Comparison  # of the other orders with the best
    gold_index: int


def fit_thorough(
    out: Path, model: Path, splits: list[Path], rerank: RerankSettings, settings: ThoroughSettings
) -> None:
    """Write a copy of `model` whose card has a `thorough` entry, fitted on the dev splits."""
    documents = interleave([read_documents(folder / "dev.parquet") for folder in splits])
    documents = documents[: settings.max_dev_documents]
    scores = score_documents(load_scorer(model, rerank.precision), documents)
    overrides = rerank.model_dump(include={"language_model", "max_tokens"})
    reranker = load_reranker(model, overrides, rerank.precision)
    rereader = Rereader.load(settings.unfitted_config(), rerank.precision)
    examples = []
    inputs = map(reranking_inputs, documents, scores)
    for units, terms, gold_order in track_progress(inputs, "Rereading", len(scores), "documents"):
        if example := make_example(reranker, rereader, units, terms, gold_order):
            examples.append(example)
    config = fit_thorough_config(examples, rereader.settings)
    copy_model(out, model, {"thorough": config.model_dump()})


def make_example(
    reranker: Reranker, rereader: Rereader, units: list[str], terms: Terms, gold_order: list[int]
) -> RereadExample | None:
    """Return a document's example, or None if no weights could change its gold order's odds."""
    terms = reranker.add_link_scores(units, terms, use_threads=True)
    shortlist, _ = make_dev_example(widen(reranker), units, terms, gold_order)
    log_odds = shortlist.log_odds(reranker.settings)
    contenders = rereader.contenders(log_odds)
    orders = [shortlist.results[i].order for i in contenders]
    if not shortlist.features or gold_order not in orders or len(orders) < 2:
        return None
    comparison = rereader.compare(units, orders[0], orders[1:])
    return RereadExample(log_odds[contenders], comparison, orders.index(gold_order))


def fit_thorough_config(
    examples: Sequence[RereadExample], config: ThoroughConfig
) -> ThoroughConfig:
    """Return `config` with its weights fitted, and regularized toward their current values."""

    def cross_entropy(trial_config: ThoroughConfig) -> float:
        total = 0.0
        for log_odds, comparison, gold_index in examples:
            gains = np.append(0, comparison.gains(trial_config))
            revised = revise(log_odds, range(len(gains)), gains, trial_config)
            total -= log_softmax(revised)[gold_index]
        return total

    return fit_fields(config, config.model_dump(include=FITTED_FIELDS), cross_entropy)
