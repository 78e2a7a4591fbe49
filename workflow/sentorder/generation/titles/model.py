"""The title model of the randomized decoding paper, which turns a text into a graph of words.

Vertices are content words, scored by how likely they are to be in the title. Edges are scored by
bigram models of words and of part-of-speech tags, and may carry a function word.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np

from sentorder.generation.graphs import TextGraph
from sentorder.generation.titles.bigrams import BOUNDARY, Bigrams
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.selection import StemSelector
from sentorder.generation.words import FUNCTION_WORDS, content_words, pos_tag, words
from sentorder.support.storage import FileFormat

TITLE_MODEL = FileFormat("title model", 1)
MODEL_FILE = "titles.json"


class MixingWeights(NamedTuple):
    """The weights of the parts of an edge's score, where the selection score has weight 1."""

    word: float = 0.3  # of the word bigram model
    tag: float = 0.3  # of the tag bigram model
    link: float = 0.0  # a bonus for an edge with a function word, to offset its second bigram


@dataclass(frozen=True)
class WordScores:
    """The log probabilities of a text's n candidate words, before they are mixed into a graph.

    The rows and columns of both bigram matrices are the n words, then FUNCTION_WORDS, and last
    BOUNDARY.
    """

    units: list[str]
    classes: np.ndarray  # (n,) the index of each word's stem
    selection: np.ndarray  # (n,)
    word_bigrams: np.ndarray
    tag_bigrams: np.ndarray
    allowed_links: np.ndarray  # (n, function words, 1), from `allowed_link_mask`

    def graph(self, mix: MixingWeights) -> TextGraph:
        """Return the graph, in which two words are joined directly or through a function word.

        Each edge takes the option that scores highest under the weights `mix`.
        """
        n = len(self.units)
        bigram_scores = mix.word * self.word_bigrams + mix.tag * self.tag_bigrams
        # The axes of these arrays are the first word, the link and the second word.
        direct = bigram_scores[:n, None, :n]
        via_link = bigram_scores[:n, n:-1, None] + bigram_scores[None, n:-1, :n] + mix.link
        edges = np.concatenate([direct, np.where(self.allowed_links, via_link, -np.inf)], axis=1)
        transition = edges.max(axis=1)
        links = np.array(["", *FUNCTION_WORDS])[edges.argmax(axis=1)]
        # The text's phrases seldom start with a word that would start a title, but often end with
        # one that would end it. So the word bigrams count for the last word, and not for the first.
        first = mix.tag * self.tag_bigrams[-1, :n]
        last = bigram_scores[:n, -1].copy()
        return TextGraph(self.units, self.classes, self.selection, transition, first, last, links)


@dataclass
class TitleModel:
    """A model of which words are in a title, and two bigram models of their order."""

    selector: StemSelector
    word_bigrams: Bigrams  # of the training sections' text
    tag_bigrams: Bigrams  # of the training titles
    default_length: int  # the median number of content words in a training title
    mix: MixingWeights

    @classmethod
    def fit(
        cls, bodies: Sequence[Body], titles: Sequence[str], groups: Sequence[str]
    ) -> "TitleModel":
        """Fit everything but the mixing weights. `groups` names the file of each section."""
        selector = StemSelector.fit(bodies, titles, groups)
        word_bigrams = Bigrams.from_sequences(phrase for body in bodies for phrase in body.phrases)
        tag_bigrams = Bigrams.from_sequences(list(map(pos_tag, words(title))) for title in titles)
        default_length = max(1, median_high(len(content_words(title)) for title in titles))
        return cls(selector, word_bigrams, tag_bigrams, default_length, MixingWeights())

    def scores(self, body: Body, max_vertices: int | None = None) -> WordScores:
        """Score the `max_vertices` words of a text that are most likely to be in its title.

        None means all its content words. A stem's probability is divided among its word forms by
        their frequency.
        """
        stem_scores = self.selector.log_probabilities(body)
        vertices = []
        for stem_index, statistics in enumerate(body.stems.values()):
            for word, count in statistics.forms.items():
                score = stem_scores[stem_index] + math.log(count / statistics.count)
                vertices.append((score, word, stem_index))
        vertices.sort(reverse=True)
        selection, top_words, classes = zip(*vertices[:max_vertices], strict=True)

        tokens = [*top_words, *FUNCTION_WORDS, BOUNDARY]
        tags = [*map(pos_tag, tokens[:-1]), BOUNDARY]
        # The text's own bigrams back off to those of the corpus, and these to its unigrams.
        word_unigrams = self.word_bigrams.unigram_probabilities(tokens)
        corpus_bigrams = self.word_bigrams.probabilities(tokens, word_unigrams)
        tag_unigrams = self.tag_bigrams.unigram_probabilities(tags)
        return WordScores(
            units=[body.usual_spelling(word) for word in top_words],
            classes=np.array(classes),
            selection=np.array(selection),
            word_bigrams=np.log(body.bigrams.probabilities(tokens, corpus_bigrams)),
            tag_bigrams=np.log(self.tag_bigrams.probabilities(tags, tag_unigrams)),
            allowed_links=allowed_link_mask(body, top_words),
        )

    def save(self, folder: Path, card: dict[str, Any]) -> None:
        """Write the model and its model card to MODEL_FILE in a folder."""
        content = {
            "default_length": self.default_length,
            "mix": self.mix._asdict(),
            "card": card,
            "selector": vars(self.selector),
            "tag_bigrams": self.tag_bigrams.counts,
            "word_bigrams": self.word_bigrams.counts,
        }
        TITLE_MODEL.write_json(folder / MODEL_FILE, content)

    @classmethod
    def load(cls, folder: Path) -> "TitleModel":
        """Read the model that `save` wrote to a folder."""
        content = TITLE_MODEL.read_json(folder / MODEL_FILE)
        return cls(
            StemSelector(**content["selector"]),
            Bigrams(content["word_bigrams"]),
            Bigrams(content["tag_bigrams"]),
            content["default_length"],
            MixingWeights(**content["mix"]),
        )


def allowed_link_mask(body: Body, vertex_words: Sequence[str]) -> np.ndarray:
    """Return whether each function word follows each word somewhere in the text.

    The shape is (words, function words, 1), which broadcasts over the word after the link.
    """
    rows = []
    for word in vertex_words:
        followers = body.bigrams.counts[word]
        rows.append([function_word in followers for function_word in FUNCTION_WORDS])
    return np.array(rows)[:, :, None]
