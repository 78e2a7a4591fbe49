"""Write the summary that `summarize` returns: choose sentences and order them as a coherent text.

The graph here adds three things to `SummaryModel.graph`: a score for the opening sentence, a
penalty for a dependent sentence (one that starts with "They" or "However", say) without the
sentence before it, and a bonus for covering what the documents have in common. The bonus goes to
the consensus set: the sentences that a greedy search finds to cover it best.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from sentorder.corpora.documents import canonical_order
from sentorder.decoding.best_selections import best_selections
from sentorder.decoding.result import Result
from sentorder.generation.graphs import TextGraph
from sentorder.generation.summaries.centrality import SentencePool
from sentorder.generation.summaries.consensus import choose_set_greedily, consensus_scorer
from sentorder.generation.summaries.model import SummaryModel, precedence_log_probabilities
from sentorder.reranking.reranker import Reranker
from sentorder.scoring.scorers import Scorer

# These weights are relative to the selection score, whose unit is one standard deviation. They
# cannot be fitted with ROUGE, which does not measure coherence.
OPENING_WEIGHT = 0.6
TRANSITION_WEIGHT = 0.3
DEPENDENCE_PENALTY = 1.5
LANGUAGE_MODEL_WEIGHT = 0.05
# These two were chosen by ROUGE on FewSum's train and dev splits.
CONSENSUS_WEIGHT = 50.0  # of a set's estimated ROUGE-1, when the consensus set is chosen
CONSENSUS_BONUS = 1.5  # added to the selection score of each sentence in that set

VERTICES_PER_SUMMARY_SENTENCE = 6
MAX_CANDIDATES = 12
MAX_SCORE_GAP = 2.0  # between the best path and another that the language model may choose
TIME_LIMIT_SECONDS = 10.0
# The start of a dependent sentence: a pronoun, a connective, or a phrase such as "This is".
DEPENDENT_OPENING_PATTERN = re.compile(
    r"""\W*(?:he|she|they|his|her|their|it|its|but|and|so|also|then|however|yet|still|plus|meanwhile
    |instead|nevertheless|moreover|furthermore|therefore|thus|otherwise|besides|both|such|another
    |th(?:is|at|ese|ose)\ (?:is|was|are|were|has|have|had|will|would|means|makes|made))\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Summary(NamedTuple):
    """The sentences of a summary, in order."""

    sentences: list[str]
    optimal: bool  # they are proved to be the best path of the graph
    truncated: bool  # the ordering model read only part of some candidate sentence


def write_summary(
    documents: Sequence[Sequence[str]],
    model: SummaryModel,
    scorer: Scorer,
    length: int | None,
    reranker: Reranker | None = None,
    is_one_text: bool = False,
) -> Summary:
    """Choose and order up to `length` sentences of the documents, by default `model.length`.

    Sentences from the same document keep their order. With `is_one_text`, the documents are
    consecutive parts of one text, so all sentences do.
    """
    length = length or model.length
    max_vertices = max(model.max_vertices or 0, VERTICES_PER_SUMMARY_SENTENCE * length)
    model = replace(model, length=length, max_vertices=max_vertices)
    graph, must_precede = build_graph(documents, model, scorer, is_one_text)
    result = choose_path(graph, must_precede, length, reranker)
    sentences = [graph.units[unit] for unit in result.order]
    return Summary(sentences, result.optimal, bool(scorer.truncated(graph.units)))


def build_graph(
    documents: Sequence[Sequence[str]], model: SummaryModel, scorer: Scorer, is_one_text: bool
) -> tuple[TextGraph, np.ndarray]:
    """Return the graph of candidate sentences, and the order that their sources impose on them.

    The second value is a boolean matrix, true at [i, j] if vertex i comes before vertex j in the
    same source text.
    """
    pool = SentencePool(documents)
    source_ids = np.zeros_like(pool.document_ids) if is_one_text else pool.document_ids
    starts_document = np.diff(pool.document_ids, prepend=-1) > 0
    if len(pool.documents) == 1:
        # Centrality is measured against the other documents, so treat each sentence as a document.
        pool = SentencePool([[sentence] for sentence in pool.sentences])
    selection = pool.features() @ model.coefficients
    is_dependent = np.array([bool(DEPENDENT_OPENING_PATTERN.match(s)) for s in pool.sentences])
    penalties = DEPENDENCE_PENALTY * is_dependent * ~starts_document

    # `top[v]` is the index in the pool of vertex v. Only half of the penalty counts here, because
    # a path may yet avoid it.
    top = top_sentences(selection - penalties / 2, starts_document, model.max_vertices)
    top = top[canonical_order([pool.sentences[i] for i in top])]
    units = [pool.sentences[i] for i in top]
    classes = pool.duplicate_classes(model.duplicate_similarity)[top]

    opening_scores, transition = ordering_scores(units, scorer)
    # A dependent sentence is not penalized after the sentence that it follows in its source.
    is_jump = top[:, None] + 1 != top
    transition -= penalties[top] * is_jump
    must_precede = (source_ids[top, None] == source_ids[top]) & (top[:, None] < top)
    transition[must_precede.T] = -np.inf

    consensus_score = consensus_scorer(pool, model.length)

    def set_score(vertices: list[int]) -> float:
        """Score a set by its consensus, its selection scores and its best opening."""
        indices = top[vertices].tolist()
        # The large factor all but forbids a dependent sentence without the one before it.
        missing_context = sum(1e3 * penalties[i] for i in indices if i - 1 not in indices)
        return (
            CONSENSUS_WEIGHT * consensus_score(indices)
            + selection[indices].sum()
            + opening_scores[vertices].max()
            - missing_context
        )

    consensus_set = choose_set_greedily(set_score, classes, model.length)
    is_in_consensus = np.isin(range(len(top)), consensus_set)
    graph = TextGraph(
        units,
        classes,
        selection=selection[top] + CONSENSUS_BONUS * is_in_consensus,
        transition=transition,
        first=opening_scores - 2 * penalties[top],
        last=np.zeros(len(top)),
        links=np.full(transition.shape, ""),
    )
    return graph, must_precede


def top_sentences(scores: np.ndarray, starts_document: np.ndarray, limit: int | None) -> np.ndarray:
    """Return the indices of the `limit` best sentences, or of all of them if it is None.

    A quarter of the places go first to sentences that start a document, as possible openings.
    """
    ranking = np.argsort(-scores, kind="stable")
    count = limit or len(ranking)
    best_openers = ranking[starts_document[ranking]][: math.ceil(count / 4)]
    distinct_indices = list(dict.fromkeys([*best_openers, *ranking]))
    return np.array(distinct_indices[:count])


def ordering_scores(units: list[str], scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """Return the ordering model's weighted scores for openings (n,) and transitions (n, n).

    A pair scorer gives only precedence, so its opening scores are zero.
    """
    if not hasattr(scorer, "calibration") or len(units) < 2:
        transition = precedence_log_probabilities(units, scorer)
        return np.zeros(len(units)), TRANSITION_WEIGHT * transition
    terms = {name: term.astype(float) for name, term in scorer.score([units])[0].items()}
    np.fill_diagonal(terms["adjacency"], -np.inf)
    # log P(j is the sentence after i) + log P(i comes before j)
    transition = log_softmax(terms["adjacency"], axis=1) - np.logaddexp(0, -terms["precedence"])
    return OPENING_WEIGHT * log_softmax(terms["first"]), TRANSITION_WEIGHT * transition


def restore_source_order(result: Result, must_precede: np.ndarray) -> Result:
    """Swap the sentences of each source into their original order, within the places they take.

    This is needed because the graph can only forbid a backward step between two neighbors of a
    path. A path that changes keeps its old score, and is marked as not optimal.
    """
    order = list(result.order)
    for i, j in combinations(range(len(order)), 2):
        if must_precede[order[j], order[i]]:
            order[i], order[j] = order[j], order[i]
    if order == result.order:
        return result
    return Result(order, result.score, optimal=False)


def choose_path(
    graph: TextGraph, must_precede: np.ndarray, length: int, reranker: Reranker | None
) -> Result:
    """Return the best path of the graph or, with a reranker, its choice among the best paths.

    The path has up to `length` vertices, and is reordered if necessary to obey `must_precede`.
    """
    k = min(length, graph.max_length)
    count = MAX_CANDIDATES if reranker else 1
    paths = best_selections(k=k, count=count, time_limit=TIME_LIMIT_SECONDS, **graph.weights)
    paths = [restore_source_order(path, must_precede) for path in paths]
    return rerank_paths(paths, graph.units, reranker) if reranker else paths[0]


def rerank_paths(paths: list[Result], units: list[str], reranker: Reranker) -> Result:
    """Choose among paths, given best first, by their score and the language model's likelihood.

    The first path is returned if fewer than two fit the reranker's budget and score gap, or if one
    of those is too long for the language model. Any other choice is marked as not optimal.
    """
    language_model = reranker.model
    tokenized = language_model.tokenize_document(units)
    summary_reranker = reranker.with_shortlist_limits(MAX_CANDIDATES, MAX_SCORE_GAP)
    shortlisted = list(summary_reranker.take_within_budget(iter(paths), tokenized))
    sequences = [tokenized.tokens_in_order(path.order) for path in shortlisted]
    if len(shortlisted) < 2 or max(map(len, sequences)) > language_model.max_text_tokens:
        return paths[0]

    # Likelihood itself would favor the shortest summary, so use how much more likely the sentences
    # are together than each on its own.
    used_units = sorted({unit for path in shortlisted for unit in path.order})
    unit_sequences = [tokenized.tokens_in_order([unit]) for unit in used_units]
    unit_likelihoods = np.zeros(len(units))
    unit_likelihoods[used_units] = language_model.log_likelihoods(unit_sequences)
    separate_likelihoods = [unit_likelihoods[path.order].sum() for path in shortlisted]
    gains = language_model.log_likelihoods(sequences) - separate_likelihoods

    path_scores = np.array([path.score for path in shortlisted])
    rank = int(np.argmax(path_scores + LANGUAGE_MODEL_WEIGHT * gains))
    best = shortlisted[rank]
    return best if rank == 0 else Result(best.order, best.score, optimal=False)
