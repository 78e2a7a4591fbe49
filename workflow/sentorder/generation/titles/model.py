"""The title model: it turns a section's text into a graph of words, and is stored as JSON."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np

from sentorder.generation.graphs import TextGraph
from sentorder.generation.titles.bigrams import EDGE, Bigrams
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.selection import Selector
from sentorder.generation.words import FUNCTION_WORDS, content_words, tag, words
from sentorder.support.storage import FileFormat

TITLE_MODEL = FileFormat("title model", 1)
MODEL_FILE = "titles.json"


class Mix(NamedTuple):
    """The weight of each ordering score, where the selection score has weight 1."""

    word: float = 0.3
    tag: float = 0.3
    link: float = 0.0  # a bonus for an edge with a function word, which pays for two bigrams


@dataclass(frozen=True)
class Scores:
    """A section's log probabilities. The matrices cover its words, function words and EDGE."""

    units: list[str]
    classes: np.ndarray
    selection: np.ndarray
    word: np.ndarray
    tag: np.ndarray
    attested: np.ndarray  # whether the text has each function word after each word

    def graph(self, mix: Mix) -> TextGraph:
        n = len(self.units)
        steps = mix.word * self.word + mix.tag * self.tag
        linked = steps[:n, n:-1, None] + steps[None, n:-1, :n] + mix.link
        parallel = np.concatenate(
            [steps[:n, None, :n], np.where(self.attested, linked, -np.inf)], 1
        )
        links = np.array(["", *FUNCTION_WORDS])[parallel.argmax(axis=1)]
        # A phrase of the text seldom starts where a title would, but may well end there.
        first, last = mix.tag * self.tag[-1, :n], steps[:n, -1].copy()
        transition = parallel.max(axis=1)
        return TextGraph(self.units, self.classes, self.selection, transition, first, last, links)


@dataclass
class TitleModel:
    selector: Selector
    word_bigrams: Bigrams  # of the training sections' text
    tag_bigrams: Bigrams  # of the training titles
    default_length: int
    mix: Mix

    @classmethod
    def fit(
        cls, bodies: Sequence[Body], titles: Sequence[str], groups: Sequence[str]
    ) -> "TitleModel":
        return cls(
            Selector.fit(bodies, titles, groups),
            Bigrams.count(phrase for body in bodies for phrase in body.phrases),
            Bigrams.count([tag(word) for word in words(title)] for title in titles),
            max(1, median_high(len(content_words(title)) for title in titles)),
            Mix(),
        )

    def scores(self, body: Body, max_vertices: int | None = None) -> Scores:
        """Score the likeliest words. A stem's probability is shared among its forms."""
        stems = zip(body.stems.values(), self.selector.log_probabilities(body), strict=True)
        vertices = [
            (score + math.log(count / entry.count), word, number)
            for number, (entry, score) in enumerate(stems)
            for word, count in entry.forms.items()
        ]
        selection, chosen, classes = zip(
            *sorted(vertices, reverse=True)[:max_vertices], strict=True
        )
        tokens = [*chosen, *FUNCTION_WORDS, EDGE]
        tags = [*map(tag, tokens[:-1]), EDGE]
        general = self.word_bigrams.probabilities(tokens, self.word_bigrams.unigrams(tokens))
        return Scores(
            [body.spelling(word) for word in chosen],
            np.array(classes),
            np.array(selection),
            np.log(body.bigrams.probabilities(tokens, general)),
            np.log(self.tag_bigrams.probabilities(tags, self.tag_bigrams.unigrams(tags))),
            possible_links(body, chosen),
        )

    def save(self, folder: Path, card: dict[str, Any]) -> None:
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
        content = TITLE_MODEL.read_json(folder / MODEL_FILE)
        return cls(
            Selector(**content["selector"]),
            Bigrams(content["word_bigrams"]),
            Bigrams(content["tag_bigrams"]),
            content["default_length"],
            Mix(**content["mix"]),
        )


def possible_links(body: Body, chosen: Sequence[str]) -> np.ndarray:
    """Allow a function word only after a word that it follows somewhere in the text."""
    follows = [[f in body.bigrams.counts[word] for f in FUNCTION_WORDS] for word in chosen]
    return np.array(follows)[:, :, None]
