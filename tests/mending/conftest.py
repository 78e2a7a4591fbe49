"""Models for the tests of constraints, `check` and `insert`."""

from dataclasses import replace

import numpy as np
import pytest

from sentorder import Orderer
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.language.output import LanguageModelOutput
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig


class RecentWordModel(LanguageModel):
    """A fake language model in which a word is likely only if it is among the previous three."""

    def __init__(self):
        self.config = {}
        self.vocabulary = {}

    def word_id(self, word):
        return self.vocabulary.setdefault(word, len(self.vocabulary) + 1)

    def token_ids(self, pieces):
        return [list(map(self.word_id, piece.split())) for piece in pieces]

    def score_tokens(self, texts, with_hidden_states=False):
        for text in texts:
            is_recent = [token in text[max(i - 3, 0) : i] for i, token in enumerate(text)]
            yield LanguageModelOutput(np.where(is_recent, -1.0, -40.0)[1:])


@pytest.fixture(scope="module")
def weak(weak_model):
    """A barely trained scorer, with no reranker."""
    return Orderer.load(weak_model)


@pytest.fixture(scope="module")
def reranked(weak_model, tiny_language_model):
    """The weak scorer, with a reranker that reads every order of up to five sentences."""
    model = Orderer.load(weak_model, rerank=tiny_language_model)
    settings = RerankerConfig(k=120, margin=999, max_tokens=9999)
    return replace(model, reranker=Reranker(model.reranker.model, settings))


@pytest.fixture
def prefers_repeats(weak):
    """The weak scorer, reranked by `RecentWordModel`."""
    return replace(weak, reranker=Reranker(RecentWordModel(), RerankerConfig()))
