"""Sentences that together say what the documents share. A path's sum cannot see repetition."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from statistics import fmean

import numpy as np

from sentorder.generation.summaries.centrality import FIRST_PERSON, Sentences
from sentorder.generation.words import stem, words

Worth = Callable[[list[int]], float]


def agreement(sentences: Sentences, length: int) -> Worth:
    """Return the ROUGE-1 of some sentences against a reference like the other documents."""
    stems = [Counter(map(stem, words(FIRST_PERSON.sub("i", text)))) for text in sentences.texts]
    documents: list[Counter[str]] = [Counter() for _ in sentences.documents]
    for home, counts in zip(sentences.home, stems, strict=True):
        documents[home] += counts
    expected_words = length * fmean(counts.total() for counts in stems)

    @cache
    def chance(word: str, times: int) -> float:
        others = sum(document[word] >= times for document in documents) - 1
        return 0.0 if word == "i" or others < 1 else others / (len(documents) - 1)

    def of(chosen: list[int]) -> float:
        counts = sum((stems[i] for i in chosen), Counter[str]())
        shared = sum(chance(word, n + 1) for word, count in counts.items() for n in range(count))
        return 2 * shared / (counts.total() + expected_words)

    return of


def good_set(worth: Worth, classes: np.ndarray, size: int) -> list[int]:
    """Add the best unit of a new class each time, and then reconsider each once."""

    def completed(others: list[int]) -> list[int]:
        free = np.flatnonzero(~np.isin(classes, classes[others])).tolist()
        return max(([*others, unit] for unit in free), key=worth)

    chosen: list[int] = []
    for _ in range(min(size, len(set(classes)))):
        chosen = completed(chosen)
    for _ in range(len(chosen)):
        chosen = completed(chosen[1:])
    return chosen
