"""How central each sentence of a set of documents is, and which sentences say the same thing."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.cluster import hierarchy
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.preprocessing import normalize

from sentorder.generation.words import stem, words
from sentorder.text.sentences import split_sentences

FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|us|our)\b", re.IGNORECASE)


class Sentences:
    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        split = [[sentence for sentence in document if words(sentence)] for document in documents]
        self.documents = [sentences for sentences in split if sentences]
        self.texts = [sentence for sentences in self.documents for sentence in sentences]
        self.home = np.repeat(np.arange(len(self.documents)), list(map(len, self.documents)))
        vectorizer = CountVectorizer(analyzer=lambda text: map(stem, words(text)), binary=True)
        self.stems = vectorizer.fit_transform(self.texts).toarray().astype(float)
        stop_stems = list(map(stem, ENGLISH_STOP_WORDS))
        self.content = self.stems * ~np.isin(vectorizer.get_feature_names_out(), stop_stems)

    @classmethod
    def of_prose(cls, documents: Sequence[str]) -> "Sentences":
        return cls(list(map(split_sentences, documents)))

    def centrality(self, stems: np.ndarray) -> np.ndarray:
        """Return each sentence's cosine with the centroid of the other documents."""
        present = np.array([stems[self.home == d].max(axis=0) for d in range(len(self.documents))])
        others = normalize(present.sum(axis=0) - present)
        return (normalize(stems) * others[self.home]).sum(axis=1)

    def features(self) -> np.ndarray:
        """Return centrality by content and by all words, then length and voice."""
        length = np.log([len(words(text)) for text in self.texts])
        personal = [bool(FIRST_PERSON.search(text)) for text in self.texts]
        centralities = (self.centrality(self.content), self.centrality(self.stems))
        return np.column_stack([*centralities, length, length**2, personal])

    def classes(self, similarity: float) -> np.ndarray:
        """Cluster the sentences, so that all in a class share at least that much content."""
        if len(self.texts) == 1:
            return np.zeros(1, int)
        # A sentence of stop words alone is compared by those.
        vectors = np.where(self.content.any(axis=1, keepdims=True), self.content, self.stems)
        tree = hierarchy.linkage(vectors, "complete", "cosine")
        return hierarchy.fcluster(tree, 1 - similarity + 1e-9, "distance").astype(int)
