"""The sentences of several documents: how central each one is, and which are near duplicates."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.cluster import hierarchy
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.preprocessing import normalize

from sentorder.generation.words import stem, words
from sentorder.text.sentences import split_sentences

FIRST_PERSON_PATTERN = re.compile(r"\b(?:i|me|my|we|us|our)\b", re.IGNORECASE)


class SentencePool:
    """The sentences that a summary can choose from, as binary bag-of-stems vectors.

    Sentences without a word are dropped, and so are documents that this leaves empty.
    `document_ids[i]` is the index in `documents` of `sentences[i]`. `stem_vectors` has the shape
    (sentences, stems), and `content_vectors` is the same matrix with stop words set to zero.
    """

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self.documents: list[list[str]] = []
        for document in documents:
            if sentences := [sentence for sentence in document if words(sentence)]:
                self.documents.append(sentences)
        self.sentences = [sentence for document in self.documents for sentence in document]
        sizes = [len(document) for document in self.documents]
        self.document_ids = np.repeat(np.arange(len(self.documents)), sizes)
        vectorizer = CountVectorizer(analyzer=lambda text: map(stem, words(text)), binary=True)
        self.stem_vectors = vectorizer.fit_transform(self.sentences).toarray().astype(float)
        stop_stems = list(map(stem, ENGLISH_STOP_WORDS))
        is_stop_stem = np.isin(vectorizer.get_feature_names_out(), stop_stems)
        self.content_vectors = self.stem_vectors * ~is_stop_stem

    @classmethod
    def from_prose(cls, texts: Sequence[str]) -> "SentencePool":
        """Build the pool from documents that have not been split into sentences."""
        return cls([split_sentences(text) for text in texts])

    def centrality(self, vectors: np.ndarray) -> np.ndarray:
        """Return each sentence's cosine similarity with the centroid of the other documents.

        `vectors` is `stem_vectors` or `content_vectors`.
        """
        document_vectors = np.array(
            [vectors[self.document_ids == i].max(axis=0) for i in range(len(self.documents))]
        )
        other_centroids = normalize(document_vectors.sum(axis=0) - document_vectors)
        return (normalize(vectors) * other_centroids[self.document_ids]).sum(axis=1)

    def features(self) -> np.ndarray:
        """Return the features of the selection score, with the shape (sentences, 5).

        The columns are centrality without stop words, centrality with them, the log of the number
        of words, its square, and whether the sentence is in the first person.
        """
        log_length = np.log([len(words(sentence)) for sentence in self.sentences])
        is_first_person = [bool(FIRST_PERSON_PATTERN.search(text)) for text in self.sentences]
        return np.column_stack(
            [
                self.centrality(self.content_vectors),
                self.centrality(self.stem_vectors),
                log_length,
                log_length**2,
                is_first_person,
            ]
        )

    def duplicate_classes(self, min_similarity: float) -> np.ndarray:
        """Cluster the sentences, and return the cluster label of each.

        Any two sentences with the same label have a cosine similarity of at least `min_similarity`.
        """
        if len(self.sentences) == 1:
            return np.zeros(1, int)
        # A sentence that has only stop words is compared by those.
        has_content = self.content_vectors.any(axis=1, keepdims=True)
        vectors = np.where(has_content, self.content_vectors, self.stem_vectors)
        tree = hierarchy.linkage(vectors, "complete", "cosine")
        return hierarchy.fcluster(tree, 1 - min_similarity + 1e-9, "distance").astype(int)
