"""Choose a set of sentences that together cover what the documents have in common.

The score of a path is a sum over its vertices and edges, so it cannot tell that two sentences
repeat each other. The scores here are functions of the whole set.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache
from statistics import fmean

import numpy as np

from sentorder.generation.summaries.centrality import FIRST_PERSON_PATTERN, SentencePool
from sentorder.generation.words import stem, words

SetScore = Callable[[list[int]], float]  # from the indices of some sentences to their joint score


def consensus_scorer(pool: SentencePool, length: int) -> SetScore:
    """Return a function that estimates the ROUGE-1 F1 of a set of sentences, with no reference.

    The reference is assumed to have `length` sentences of average size, and to use each stem as
    the other documents do. First-person pronouns never count as a match.
    """
    sentence_counts = []
    for sentence in pool.sentences:
        normalized = FIRST_PERSON_PATTERN.sub("i", sentence)
        sentence_counts.append(Counter(map(stem, words(normalized))))
    document_counts: list[Counter[str]] = [Counter() for _ in pool.documents]
    for document_id, counts in zip(pool.document_ids, sentence_counts, strict=True):
        document_counts[document_id] += counts
    reference_words = length * fmean(counts.total() for counts in sentence_counts)

    @cache
    def match_probability(word: str, occurrences: int) -> float:
        """Return the share of the other documents that use a stem at least this many times."""
        other_documents = sum(counts[word] >= occurrences for counts in document_counts) - 1
        if word == "i" or other_documents < 1:
            return 0.0
        return other_documents / (len(document_counts) - 1)

    def expected_rouge_1(indices: list[int]) -> float:
        """Return the estimated ROUGE-1 F1 of the pool's sentences at these indices."""
        counts = sum((sentence_counts[i] for i in indices), Counter[str]())
        expected_matches = sum(
            match_probability(word, occurrence)
            for word, count in counts.items()
            for occurrence in range(1, count + 1)
        )
        return 2 * expected_matches / (counts.total() + reference_words)

    return expected_rouge_1


def choose_set_greedily(set_score: SetScore, classes: np.ndarray, size: int) -> list[int]:
    """Return a high-scoring set of up to `size` units, with at most one unit of each class.

    Units are added greedily. Then each in turn is removed and replaced by the best one available,
    which may be the same unit.
    """

    def add_best_unit(members: list[int]) -> list[int]:
        available = np.flatnonzero(~np.isin(classes, classes[members])).tolist()
        return max(([*members, unit] for unit in available), key=set_score)

    members: list[int] = []
    for _ in range(min(size, len(set(classes)))):
        members = add_best_unit(members)
    for _ in range(len(members)):
        members = add_best_unit(members[1:])
    return members
