"""Fit the weights and threshold of `check`, on clean documents and ones with a unit moved."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sentorder.corpora.documents import Document, interleave, read_documents
from sentorder.mending.constraints import Constraints
from sentorder.mending.corruption import (
    count_words,
    far_moves,
    limit_by_word_count,
    move_one_sentence,
)
from sentorder.mending.file_constraints import end_constraints
from sentorder.mending.moves import MoveCandidates
from sentorder.mending.settings import CheckWeights, MendSettings
from sentorder.models.card import copy_model, read_card
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import ThoroughConfig
from sentorder.reranking.thorough import Rereader
from sentorder.support.errors import InputError
from sentorder.support.progress import track_progress

# The probabilities are calibrated for a draft in which this share of passages has a misplaced unit.
CORRUPTED_SHARE = 0.1
# Small or easy dev data would otherwise give a threshold so low that weak evidence is flagged.
MIN_THRESHOLD = 0.25
# The fit starts from these values, and is regularized toward them.
PRIOR_WEIGHTS = {
    "scorer_weight": 1.0,
    "weight": 0.4,
    "judge_weight": 0.0,
    "thorough_weight": 0.0,
    "trust": 2.0,
}
WEIGHT_BOUNDS = [(-10 if name == "trust" else 0, 10) for name in PRIOR_WEIGHTS]

# The candidate moves of a corrupted document, and the move (from, to) that fixes it.
CorruptedExample = tuple[MoveCandidates, tuple[int, int]]


class TrainingExample(NamedTuple):
    """One document's term in the likelihood."""

    candidates: MoveCandidates
    target: int  # the right answer's index in `candidates.log_odds`, where 0 means no move
    sample_weight: float


class Checker(Protocol):
    """The part of `Orderer` that fitting needs. `Orderer` itself is in a higher layer."""

    @property
    def reranker(self) -> Reranker | None: ...

    def move_candidates(
        self, document: list[str], constraints: Constraints, context: str
    ) -> MoveCandidates: ...

    def map(self, function: Callable, jobs: Iterable) -> Iterator: ...


def fit_checker(
    out: Path,
    model: Path,
    splits: list[Path],
    settings: MendSettings,
    load: Callable[..., Checker],
    thorough: bool = False,
) -> None:
    """Write a copy of `model` whose card has the weights of `check`, fitted on the dev splits.

    One set of weights is fitted without reranking and, if the model reranks, another with it.
    With `thorough`, a third is fitted for thorough mode. `load` is `Orderer.load`.
    """
    documents = interleave([read_documents(folder / "dev.parquet") for folder in splits])
    clean_documents = limit_by_word_count(documents, settings.max_dev_words)
    documents_to_corrupt = list(filter(far_moves, documents))[: settings.max_dev_documents]
    if not documents_to_corrupt:
        raise InputError("No dev document has 3 sentences or more. Add some, or remove `mend`.")
    false_alarms = sum(map(count_words, clean_documents)) / settings.words_per_false_alarm

    plain = collect_candidates(load(model, rerank=False), clean_documents, documents_to_corrupt)
    weights = {"plain": fit_check_weights(*plain, false_alarms, "plain")}
    orderer = load(model)
    if orderer.reranker:
        reranked = collect_candidates(orderer, clean_documents, documents_to_corrupt)
        weights["reranked"] = fit_check_weights(*reranked, false_alarms, "reranked")
        del orderer  # to free its memory
        if thorough:
            thorough_config = ThoroughConfig(**read_card(model).get("thorough", {}))
            rereader = Rereader.load(thorough_config, "auto")
            reread = reread_candidates(*reranked, rereader, weights["reranked"])
            weights["thorough"] = fit_check_weights(*reread, false_alarms, "thorough")
    config = {stage: each.model_dump() for stage, each in weights.items()}
    copy_model(out, model, {"check": config})


def collect_candidates(
    orderer: Checker, clean_documents: list[Document], documents_to_corrupt: list[Document]
) -> tuple[list[MoveCandidates], list[CorruptedExample]]:
    """Return the candidate moves of the clean documents, and of the others once corrupted.

    Each corrupted document comes with the move that fixes it.
    """

    def candidates_for(document: Document) -> MoveCandidates:
        return orderer.move_candidates(
            list(document.sentences), end_constraints(document), document.context
        )

    def corrupted_example(document: Document) -> CorruptedExample:
        corrupted_document, fix = move_one_sentence(document)
        return candidates_for(corrupted_document), fix

    clean = map_with_progress(orderer, candidates_for, clean_documents)
    corrupted = map_with_progress(orderer, corrupted_example, documents_to_corrupt)
    return clean, corrupted


def reread_candidates(
    clean: list[MoveCandidates],
    corrupted: list[CorruptedExample],
    rereader: Rereader,
    weights: CheckWeights,
) -> tuple[list[MoveCandidates], list[CorruptedExample]]:
    """Return the result of `collect_candidates`, after thorough mode has reread the best moves."""
    examples = track_progress(corrupted, "Rereading", len(corrupted), "documents")
    reread_corrupted = [(candidates.reread(rereader, weights), fix) for candidates, fix in examples]
    passages = track_progress(clean, "Rereading", len(clean), "documents")
    return [candidates.reread(rereader, weights) for candidates in passages], reread_corrupted


def fit_check_weights(
    clean: Sequence[MoveCandidates],
    corrupted: Sequence[CorruptedExample],
    false_alarms: float,
    stage: str,
) -> CheckWeights:
    """Fit the weights by maximum likelihood, and then the threshold.

    The threshold allows about `false_alarms` flagged documents in as much text as `clean`. The
    weights are fitted only on the documents whose candidates have this `stage`.
    """
    examples = [
        example
        for example in build_training_examples(clean, corrupted)
        if example.candidates.stage == stage
    ]
    prior = np.array(list(PRIOR_WEIGHTS.values()))

    def as_weights(values: np.ndarray) -> CheckWeights:
        return CheckWeights(**dict(zip(PRIOR_WEIGHTS, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        weights = as_weights(values)
        # The regularization is weak, so it matters only if there are very few documents.
        regularization = ((values - prior) ** 2).sum() / 4
        log_likelihood = sum(
            sample_weight * log_softmax(candidates.log_odds(weights))[target]
            for candidates, target, sample_weight in examples
        )
        return regularization - log_likelihood

    fitted_weights = as_weights(minimize(loss, prior, bounds=WEIGHT_BOUNDS).x)
    threshold = choose_threshold(clean, fitted_weights, false_alarms, stage)
    return fitted_weights.model_copy(update={"threshold": threshold})


def build_training_examples(
    clean: Sequence[MoveCandidates], corrupted: Sequence[CorruptedExample]
) -> list[TrainingExample]:
    """Return an example per document. Corrupted ones get `CORRUPTED_SHARE` of the weight."""
    total = len(clean) + len(corrupted)
    examples = []
    for candidates in clean:
        examples.append(TrainingExample(candidates, 0, (1 - CORRUPTED_SHARE) * total / len(clean)))
    for candidates, fix in corrupted:
        # If the fix is not a candidate, any suggestion would be wrong, as in a clean document.
        target = 1 + candidates.moves.index(fix) if fix in candidates.moves else 0
        examples.append(
            TrainingExample(candidates, target, CORRUPTED_SHARE * total / len(corrupted))
        )
    return examples


def choose_threshold(
    clean: Sequence[MoveCandidates], weights: CheckWeights, false_alarms: float, stage: str
) -> float:
    """Return the threshold at which about `false_alarms` of the clean documents are flagged.

    Documents that these weights do not apply to count as never flagged. The result is at least
    `MIN_THRESHOLD`.
    """
    probabilities = [
        candidates.error_probability(weights) if candidates.stage == stage else 0.0
        for candidates in clean
    ]
    probabilities.sort(reverse=True)
    # New text of the same size is expected to exceed the k-th highest value k times.
    k = min(max(int(false_alarms), 1), len(probabilities))
    return max(probabilities[k - 1], MIN_THRESHOLD)


def map_with_progress(
    orderer: Checker, function: Callable, documents: Sequence[Document]
) -> list[Any]:
    """Apply `function` to each document in the orderer's threads, and show the progress."""
    return list(
        track_progress(orderer.map(function, documents), "Checking", len(documents), "documents")
    )
