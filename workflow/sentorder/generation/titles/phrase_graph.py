"""The phrase model's graph, in which a good path is a shortened sentence of the text.

A vertex is one occurrence of a word. A well-formed edge goes to the next word, or skips a modifier
or an aside (words set off by punctuation). Any other edge has the feature `broken`, since it may
join unrelated words. A start, edge or end with that feature is called a break.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sentorder.generation.graphs import TextGraph
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.chunking import HEAD_CLASSES, WORD_CLASSES, Word, chunk_sentence
from sentorder.generation.titles.selection import StemSelector
from sentorder.text.sentences import split_at_line_ends, split_sentences

MAX_VERTICES = 120
MAX_SENTENCE_WORDS = 45
MAX_EDGE_SPAN = 12  # a well-formed edge goes at most this many words ahead
# The weight of the feature `broken`. It is so low that a path takes a break only if it must.
BREAK_WEIGHT = -100.0
NEGATION_PATTERN = re.compile(r"not?|never|neither|nor|cannot|without|\w+n['\u2019]t")
# These are the keys of the weights in a stored phrase model.
FEATURE_NAMES = (
    "broken",  # the start, edge or end is not well formed
    "chance",  # the probability that the word's stem is in the title
    "log_chance",
    "lateness",  # log(1 + the index of the first word's sentence)
    "repeated",  # the log of how often the edge's two stems are neighbors in the text
    "linked",  # the edge carries link words
    "cut_modifier",  # the edge skips modifiers
    "cut_to_verb",  # the edge skips an aside between a noun and a verb
    "cut_length",  # log(1 + the number of words that the edge skips)
    "starts_chunk",
    "starts_phrase",
    "starts_sentence",
    "starts_linked",  # the first word's chunk follows a link word
    "ends_phrase",
    *(f"first_{word_class}" for word_class in WORD_CLASSES),
    *(f"last_{word_class}" for word_class in WORD_CLASSES),
    *(f"word_{word_class}" for word_class in WORD_CLASSES),
)


@dataclass(frozen=True)
class FeatureGraph:
    """A `TextGraph` before weighting: each score is a vector of features, on the last axis."""

    units: list[str]
    classes: np.ndarray  # (n,) the index of each word's stem
    selection: np.ndarray  # (n, features)
    transition: np.ndarray  # (n, n, features)
    first: np.ndarray  # (n, features)
    last: np.ndarray  # (n, features)
    links: np.ndarray  # (n, n)

    def to_text_graph(self, weights: np.ndarray) -> TextGraph:
        """Return the graph whose scores are the dot products of the features and `weights`."""
        return TextGraph(
            self.units,
            self.classes,
            selection=self.selection @ weights,
            transition=self.transition @ weights,
            first=self.first @ weights,
            last=self.last @ weights,
            links=self.links,
        )

    def path_features(self, path: Sequence[int]) -> np.ndarray:
        """Return the sum of the features of a path's start, vertices, edges and end."""
        vertex_sum = self.selection[path].sum(0)
        edge_sum = self.transition[path[:-1], path[1:]].sum(0)
        return self.first[path[0]] + vertex_sum + edge_sum + self.last[path[-1]]


def feature_vector(**features: float) -> np.ndarray:
    """Return named values as a vector in the order of FEATURE_NAMES, with zero for the rest."""
    return np.array([features.get(name, 0) for name in FEATURE_NAMES], np.float32)


def build_feature_graph(text: str, selector: StemSelector) -> FeatureGraph:
    """Return the feature graph of the sentences of a text that are most likely to give a title."""
    body = Body(text)
    probabilities = dict(zip(body.stems, np.exp(selector.log_probabilities(body)), strict=True))
    lowest_probability = min(probabilities.values())
    sentences = chunk_text(text)
    if not sentences:
        # The text has only omitted and link words, such as "and". It still needs a title.
        first_word = next(iter(body.spellings))
        sentences = [[Word(first_word, "other", link="", starts_phrase=True, starts_chunk=True)]]
    bigram_counts = Counter(
        (word.stem, next_word.stem)
        for sentence in sentences
        for word, next_word in pairwise(sentence)
    )
    # The sentence index and the position in that sentence of each vertex.
    locations = [
        (sentence_index, position)
        for sentence_index in select_sentences(sentences, probabilities)
        for position in range(len(sentences[sentence_index]))
    ]
    size = len(locations)
    selection, first, last = np.zeros((3, size, len(FEATURE_NAMES)))
    transition = np.tile(feature_vector(broken=1), (size, size, 1))
    links = np.full((size, size), "", object)
    words = []
    for vertex, (sentence_index, position) in enumerate(locations):
        word, *later_words = sentences[sentence_index][position:]
        words.append(word)
        selection[vertex] = vertex_features(word, probabilities.get(word.stem, lowest_probability))
        first[vertex] = start_features(word, position, sentence_index)
        ends_phrase = not later_words or later_words[0].starts_phrase
        last[vertex] = end_features(word, ends_phrase)
        for skip_count, features, link in well_formed_edges(word, later_words, bigram_counts):
            target = vertex + 1 + skip_count
            transition[vertex, target] = features
            links[vertex, target] = link
    _, classes = np.unique([word.stem for word in words], return_inverse=True)
    units = [title_spelling(word, body) for word in words]
    return FeatureGraph(units, classes, selection, transition, first, last, links)


def chunk_text(text: str) -> list[list[Word]]:
    """Split a text into sentences, and return the `chunk_sentence` words of each.

    A sentence is cut to MAX_SENTENCE_WORDS, and left out if it has no words.
    """
    sentences = []
    for line in split_at_line_ends(text):
        for sentence in split_sentences(line):
            if words := chunk_sentence(sentence):
                sentences.append(words[:MAX_SENTENCE_WORDS])
    return sentences


def title_spelling(word: Word, body: Body) -> str:
    """Return a name as it is written here, and any other word as the text usually writes it."""
    lower = word.text.lower()
    if word.word_class == "name" or lower not in body.spellings:
        return word.text
    return body.usual_spelling(lower)


def select_sentences(sentences: list[list[Word]], probabilities: dict[str, float]) -> Iterator[int]:
    """Yield the indices of the best sentences, for as long as their words fit in MAX_VERTICES.

    The first sentence always comes first. The others are ranked by their six most probable stems.
    """

    def priority(index: int) -> float:
        if index == 0:
            return math.inf
        stems = {word.stem for word in sentences[index]}
        return sum(sorted(probabilities.get(term, 0) for term in stems)[-6:])

    vertex_count = 0
    for index in sorted(range(len(sentences)), key=priority, reverse=True):
        vertex_count += len(sentences[index])
        if vertex_count > MAX_VERTICES:
            return
        yield index


def vertex_features(word: Word, probability: float) -> np.ndarray:
    """Return the features for including a word whose stem has this probability."""
    return feature_vector(
        chance=probability, log_chance=math.log(probability), **{f"word_{word.word_class}": 1}
    )


def start_features(word: Word, position: int, sentence_index: int) -> np.ndarray:
    """Return the features for starting a title with the word at `position` in its sentence."""
    return feature_vector(
        broken=word.word_class == "other",
        lateness=math.log1p(sentence_index),
        starts_chunk=word.starts_chunk,
        starts_phrase=word.starts_phrase,
        starts_sentence=position == 0,
        starts_linked=bool(word.link),
        **{f"first_{word.word_class}": 1},
    )


def end_features(word: Word, ends_phrase: bool) -> np.ndarray:
    """Return the features for ending a title with a word.

    A well-formed title ends on the head noun of a chunk, or where a phrase of the text ends.
    """
    is_chunk_head = word.ends_chunk and word.word_class in HEAD_CLASSES
    is_well_formed = is_chunk_head or (ends_phrase and word.word_class != "other")
    return feature_vector(
        broken=not is_well_formed, ends_phrase=ends_phrase, **{f"last_{word.word_class}": 1}
    )


def well_formed_edges(
    word: Word, later_words: list[Word], bigram_counts: Counter
) -> Iterator[tuple[int, np.ndarray, str]]:
    """Yield (words skipped, features, link) for each well-formed edge that leaves a word.

    Within a phrase, an edge stays in the word's chunk, or goes from the end of that chunk into the
    next one. Across punctuation, it may only skip an aside between a noun and a verb. No edge
    skips a negation. `later_words` is the rest of the word's sentence.
    """
    max_chunk_starts = 1 if word.ends_chunk else 0
    chunk_starts = 0
    leaves_phrase = False
    for skip_count, target in enumerate(later_words[:MAX_EDGE_SPAN]):
        if target.starts_chunk:
            chunk_starts += 1
        if target.starts_phrase:
            leaves_phrase = True
        link = target.link if chunk_starts else ""
        features = {
            "linked": bool(link),
            "repeated": math.log(max(1, bigram_counts[word.stem, target.stem])),
            "cut_length": math.log1p(skip_count),
        }
        skips_aside = skip_count > 0 and later_words[0].starts_phrase and target.starts_phrase
        joins_noun_to_verb = word.word_class in HEAD_CLASSES and target.word_class == "verb"
        if chunk_starts <= max_chunk_starts and not leaves_phrase:
            if skip_count == 0 or can_skip_modifiers(word, later_words[:skip_count], target):
                yield skip_count, feature_vector(**features, cut_modifier=skip_count > 0), link
        elif skips_aside and joins_noun_to_verb and not link:
            yield skip_count, feature_vector(**features, cut_to_verb=1), link
        # An edge that skipped a negation would reverse the meaning.
        if any(map(NEGATION_PATTERN.fullmatch, (target.text.lower(), target.link))):
            return


def can_skip_modifiers(word: Word, modifiers: list[Word], target: Word) -> bool:
    """Return whether the modifiers between two words can be left out.

    The middle of a name cannot. Nor can a number, without which "million" or "km" means nothing.
    """
    splits_name = not word.ends_chunk and word.word_class == target.word_class == "name"
    return not splits_name and all(modifier.word_class != "number" for modifier in modifiers)
