"""The stage that fits the weights of thorough mode, by the likelihood of dev's gold orders."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from sentorder.corpora.documents import Document, interleave, read_documents
from sentorder.models.card import copy_model
from sentorder.models.hub import fetch_model
from sentorder.models.int8.albert import Albert
from sentorder.reranking.directions import train_direction_head
from sentorder.reranking.fitting import SEARCH_TIME_LIMIT, fit_fields, reranking_inputs
from sentorder.reranking.judge import load_reranker
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankSettings, ThoroughConfig, ThoroughSettings
from sentorder.reranking.thorough import Comparison, Rereader, add_direction_scores, revise, widen
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Terms
from sentorder.scoring.stage import score_documents
from sentorder.support.errors import InputError
from sentorder.support.progress import track_progress

FITTED_FIELDS = {"prior_weight", "weight", "decay", "bonus"}


class DevShortlist(NamedTuple):
    """One dev document whose gold order is among the reranker's candidates."""

    units: list[str]
    orders: list[list[int]]
    log_odds: np.ndarray  # the reranker's
    direction_scores: np.ndarray
    gold_index: int


class RereadExample(NamedTuple):
    """One dev document whose gold order is among the orders that were reread."""

    log_odds: np.ndarray  # before rereading, for each of those orders, the best first
    comparison: Comparison  # of the other orders with the best
    gold_index: int


def fit_thorough(
    out: Path, model: Path, splits: list[Path], rerank: RerankSettings, settings: ThoroughSettings
) -> None:
    """Write a copy of `model` whose card has a `thorough` entry, fitted on the dev splits.

    The parts are fitted in the order in which they run: the direction scorer, and then rereading.
    """
    all_documents = interleave([read_documents(folder / "dev.parquet") for folder in splits])
    documents = all_documents[: settings.max_dev_documents]
    head_documents = all_documents[len(documents) :][: settings.max_direction_documents]
    config = with_direction_head(settings.unfitted_config(), head_documents, rerank.precision)
    scores = score_documents(load_scorer(model, rerank.precision), documents)
    overrides = rerank.model_dump(include={"language_model", "max_tokens"})
    reranker = widen(load_reranker(model, overrides, rerank.precision))
    rereader = Rereader.load(config, rerank.precision)
    inputs = map(reranking_inputs, documents, scores)
    pending = reranker.map(lambda each: make_shortlist(reranker, rereader, *each), inputs)
    shortlists = list(filter(None, track_progress(pending, "Reranking", len(scores), "documents")))
    rereader = replace(rereader, settings=fit_direction_weight(shortlists, config))
    examples = []
    for shortlist in track_progress(shortlists, "Rereading", len(shortlists), "documents"):
        if example := make_example(rereader, shortlist):
            examples.append(example)
    config = fit_thorough_config(examples, rereader.settings)
    copy_model(out, model, {"thorough": config.model_dump()})


def with_direction_head(
    config: ThoroughConfig, documents: list[Document], precision: str
) -> ThoroughConfig:
    """Return `config` with a head trained on these documents, if it has a direction encoder."""
    if not config.direction_encoder:
        return config
    if not documents:
        raise InputError(
            "No dev documents are left to train the head of `thorough.direction_encoder`. Lower "
            "`thorough.max_dev_documents`."
        )
    head = train_direction_head(Albert(fetch_model(config.direction_encoder), precision), documents)
    return config.model_copy(update={"direction_head": tuple(head)})


def make_shortlist(
    reranker: Reranker, rereader: Rereader, units: list[str], terms: Terms, gold_order: list[int]
) -> DevShortlist | None:
    """Return a document's shortlist, or None if it lacks the gold order."""
    terms = reranker.add_link_scores(units, terms)
    shortlist = reranker.shortlist(units, terms, SEARCH_TIME_LIMIT)
    orders = [result.order for result in shortlist.results]
    if gold_order not in orders:
        return None
    log_odds = shortlist.log_odds(reranker.settings)
    direction_scores = rereader.direction_scores(units, orders, log_odds)
    return DevShortlist(units, orders, log_odds, direction_scores, orders.index(gold_order))


def fit_direction_weight(
    shortlists: Sequence[DevShortlist], config: ThoroughConfig
) -> ThoroughConfig:
    """Return `config` with `direction_weight` fitted, and regularized toward its current value."""

    def cross_entropy(trial_config: ThoroughConfig) -> float:
        total = 0.0
        for each in shortlists:
            log_odds = add_direction_scores(each.log_odds, each.direction_scores, trial_config)
            total -= log_softmax(log_odds)[each.gold_index]
        return total

    return fit_fields(config, config.model_dump(include={"direction_weight"}), cross_entropy)


def make_example(rereader: Rereader, shortlist: DevShortlist) -> RereadExample | None:
    """Reread a shortlist, or return None if no weights could change its gold order's odds."""
    units, all_orders, log_odds, direction_scores, gold_index = shortlist
    log_odds = add_direction_scores(log_odds, direction_scores, rereader.settings)
    contenders = rereader.contenders(log_odds)
    if gold_index not in contenders or len(contenders) < 2:
        return None
    best, *others = (all_orders[i] for i in contenders)
    comparison = rereader.compare(units, best, others)
    return RereadExample(log_odds[contenders], comparison, contenders.index(gold_index))


def fit_thorough_config(
    examples: Sequence[RereadExample], config: ThoroughConfig
) -> ThoroughConfig:
    """Return `config` with its weights fitted, and regularized toward their current values."""

    def cross_entropy(trial_config: ThoroughConfig) -> float:
        total = 0.0
        for log_odds, comparison, gold_index in examples:
            gains = np.append(0, comparison.gains(trial_config))
            revised = revise(log_odds, list(range(len(gains))), gains, trial_config)
            total -= log_softmax(revised)[gold_index]
        return total

    return fit_fields(config, config.model_dump(include=FITTED_FIELDS), cross_entropy)
