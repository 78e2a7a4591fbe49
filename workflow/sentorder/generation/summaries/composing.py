"""A summary that reads as a text: it opens as one would, and no sentence hangs in the air."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import log_softmax

from sentorder.corpora.documents import canonical_order
from sentorder.decoding.best_selections import best_selections
from sentorder.decoding.result import Result
from sentorder.generation.graphs import TextGraph
from sentorder.generation.summaries.centrality import Sentences
from sentorder.generation.summaries.consensus import agreement, good_set
from sentorder.generation.summaries.model import SummaryModel, transitions
from sentorder.reranking.reranker import Reranker
from sentorder.scoring.scorers import Scorer

# These weights are beside a selection score in standard deviations. ROUGE cannot fit them, since it
# does not see whether a text hangs together.
OPENING, STEP, LEANING, LANGUAGE = 0.6, 0.3, 1.5, 0.05
AGREEMENT, FAVOUR = 50.0, 1.5  # chosen by ROUGE, on FewSum's train and dev splits
CANDIDATES, MARGIN, TIME_LIMIT = 12, 2.0, 10.0
LEANS = re.compile(
    r"""\W*(?:he|she|they|his|her|their|it|its|but|and|so|also|then|however|yet|still|plus|meanwhile
    |instead|nevertheless|moreover|furthermore|therefore|thus|otherwise|besides|both|such|another
    |th(?:is|at|ese|ose)\ (?:is|was|are|were|has|have|had|will|would|means|makes|made))\b""",
    re.IGNORECASE | re.VERBOSE,
)


def graph_of(
    documents: Sequence[Sequence[str]], model: SummaryModel, scorer: Scorer, is_one_text: bool
) -> tuple[TextGraph, np.ndarray]:
    """Keep the best sentences and the best first ones, and let the ordering model join them.

    Also return a matrix that says whether one vertex precedes another in the same source.
    """
    sentences = Sentences(documents)
    source = np.zeros_like(sentences.home) if is_one_text else sentences.home
    is_first = np.diff(sentences.home, prepend=-1) > 0
    if len(sentences.documents) == 1:
        # Centrality is measured against the other documents, so each sentence stands for one.
        sentences = Sentences([[text] for text in sentences.texts])
    worth = sentences.features() @ model.coefficients
    leans = LEANING * np.array([bool(LEANS.match(text)) for text in sentences.texts]) * ~is_first
    ranked = np.argsort(-(worth - leans / 2), kind="stable")
    size = model.max_vertices or len(ranked)
    top = np.array([*dict.fromkeys([*ranked[is_first[ranked]][: -(-size // 4)], *ranked])][:size])
    top = top[canonical_order([sentences.texts[i] for i in top])]
    units = [sentences.texts[i] for i in top]
    first, steps = flow(units, scorer)
    # A sentence that leans on the one before it may follow that one freely.
    steps -= leans[top] * (top[:, None] + 1 != top)
    earlier = (source[top, None] == source[top]) & (top[:, None] < top)
    steps[earlier.T] = -np.inf
    classes = sentences.classes(model.duplicate_similarity)[top]
    agreed = agreement(sentences, model.length)

    def together(chosen: list[int]) -> float:
        taken = top[chosen].tolist()
        dangling = sum(1e3 * leans[i] for i in taken if i - 1 not in taken)
        return AGREEMENT * agreed(taken) + worth[taken].sum() + first[chosen].max() - dangling

    favoured = np.isin(range(len(top)), good_set(together, classes, model.length))
    ends = first - 2 * leans[top], np.zeros(len(top))
    links = np.full(steps.shape, "")
    return TextGraph(units, classes, worth[top] + FAVOUR * favoured, steps, *ends, links), earlier


def flow(units: list[str], scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """Return the worth of each opening and of each step. A pair model knows only precedence."""
    if not hasattr(scorer, "calibration") or len(units) < 2:
        return np.zeros(len(units)), STEP * transitions(units, scorer)
    terms = {name: term.astype(float) for name, term in scorer.score([units])[0].items()}
    np.fill_diagonal(terms["adjacency"], -np.inf)
    steps = log_softmax(terms["adjacency"], axis=1) - np.logaddexp(0, -terms["precedence"])
    return OPENING * log_softmax(terms["first"]), STEP * steps


def in_source_order(result: Result, earlier: np.ndarray) -> Result:
    """Sort each source's sentences within their places. A graph can forbid only a direct step."""
    order = list(result.order)
    for first, second in combinations(range(len(order)), 2):
        if earlier[order[second], order[first]]:
            order[first], order[second] = order[second], order[first]
    return result if order == result.order else Result(order, result.score, optimal=False)


def best_path(
    graph: TextGraph, earlier: np.ndarray, length: int, reranker: Reranker | None
) -> Result:
    k, count = min(length, graph.longest), CANDIDATES if reranker else 1
    paths = best_selections(k=k, count=count, time_limit=TIME_LIMIT, **graph.weights)
    listed = [in_source_order(path, earlier) for path in paths]
    if not reranker:
        return listed[0]
    reader, text = reranker.model, reranker.model.text_of(graph.units)
    rivals = list(reranker.narrowed(count, MARGIN).affordable(iter(listed), text))
    texts = [text.in_order(result.order) for result in rivals]
    if len(rivals) < 2 or max(map(len, texts)) > reader.longest:
        return listed[0]
    used = sorted({unit for result in rivals for unit in result.order})
    alone = np.zeros(len(graph.units))
    alone[used] = reader.log_likelihoods([text.in_order([unit]) for unit in used])
    # What the sentences gain from each other: likelihood alone would choose the shortest.
    gains = reader.log_likelihoods(texts) - [alone[result.order].sum() for result in rivals]
    rank = int(np.argmax([result.score for result in rivals] + LANGUAGE * gains))
    chosen = rivals[rank]
    return Result(chosen.order, chosen.score, optimal=False) if rank else chosen
