"""What the set scorer is on any engine: its sizes, and how it reads a document."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from sentorder.corpora.documents import canonical_order
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.set.calibration import Calibration
from sentorder.support.errors import explaining_memory

HEAD_FILE = "head.safetensors"
FEWEST_SENTENCE_TOKENS = 8
# What the first and the last attention head add between tokens of different sentences.
ACROSS_SENTENCES = (-8, -1)
MASKED = -1e4
ECHO_FEATURES = 16
LINK_HEADS, LINK_WIDTH = 4, 32
# Two words count as related from the first cosine on, and fully so from the second.
RELATED = (0.45, 0.75)

Tokens = list[list[int]]  # a document, sentence by sentence
Logits = tuple[np.ndarray, np.ndarray]  # of precedence, and of steps with the two ends last
NO_LOGITS = np.zeros((0, 0), np.float32), np.zeros((1, 1), np.float32)


class SetReader(Scorer):
    max_sentence_tokens: int
    max_document_tokens: int
    calibration: Calibration

    @abstractmethod
    def token_ids(self, sentences: list[str]) -> Tokens:
        """Return each sentence whole, between its special tokens."""

    @abstractmethod
    def predict(self, documents: Sequence[Tokens]) -> list[Logits]: ...

    @explaining_memory()
    def score(self, documents: Sequence[Sequence[str]]) -> list[dict[str, np.ndarray]]:
        """Return each document's terms. Shuffling its sentences permutes them and moves no bit."""
        # Sums round differently in another order, so the network sees one order only.
        orders = [canonical_order(document) for document in documents]
        shown = [[d[i] for i in order] for d, order in zip(documents, orders, strict=True)]
        scores = []
        for order, (precedence, steps) in zip(
            orders, self.predict(self.tokenize(shown)), strict=True
        ):
            back = np.argsort([*order, len(order)])
            restored = precedence[np.ix_(back[:-1], back[:-1])], steps[np.ix_(back, back)]
            scores.append(self.calibration.terms(*restored))
        return scores

    def truncated(self, document: Sequence[str]) -> list[int]:
        whole = self.token_ids(list(document))
        return [i for i, kept in enumerate(self.shorten(whole)) if len(kept) < len(whole[i])]

    def tokenize(self, documents: Sequence[Sequence[str]]) -> list[Tokens]:
        sentences = [sentence for document in documents for sentence in document]
        encoded = (
            ids
            for start in range(0, len(sentences), 4096)
            for ids in self.token_ids(sentences[start : start + 4096])
        )
        return [self.shorten([next(encoded) for _ in document]) for document in documents]

    def shorten(self, document: Tokens) -> Tokens:
        """Cut the longest sentences alike until the document fits, to bound attention's memory."""
        cap = self.max_sentence_tokens
        while (
            cap > FEWEST_SENTENCE_TOKENS
            and sum(min(len(s), cap) for s in document) > self.max_document_tokens
        ):
            cap -= 1
        return [s if len(s) <= cap else [*s[: cap - 1], s[-1]] for s in document]
