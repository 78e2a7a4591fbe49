"""A graph whose paths shorten one sentence of the text, so that they read as phrases.

A vertex is a word where it stands. An edge goes to the next word, or cuts out a modifier or an
aside. Any other cut joins words that may have nothing to do with each other.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sentorder.generation.graphs import TextGraph
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.selection import Selector
from sentorder.generation.words import FUNCTION_WORDS, phrases, stem, tag
from sentorder.text.sentences import lines_of, split_sentences

VERTICES, LONGEST_SENTENCE, LONGEST_CUT = 120, 45, 12
# What breaks a phrase costs this, so that it is taken only where nothing else is left.
BROKEN = -100.0
# Titles do without these, and keep the sense.
SILENT = {"a", "an", "the", "has", "have", "had", "been", "its", "their", "his", "her", "also"}
JOINING = {*FUNCTION_WORDS, "and"} - SILENT
NEGATION = re.compile(r"not?|never|neither|nor|cannot|without|\w+n['\u2019]t")
AUXILIARY = re.compile(
    r"is|are|was|were|be|being|do|does|did|said|says|told|let|\w+['\u2019](?!s)\w+"
)
PRONOUN = re.compile(r"(?:it|there|that|he|she|what|here|let)['\u2019]s|other|such|same|many|more")
OPENS_A_CLAUSE = re.compile(r"that|which|who|whose|when|where|while|because|if|whether|although")
KINDS = ("name", "noun", "adjective", "number", "gerund", "verb", "other")
KIND_OF_TAG = {"NN": "noun", "JJ": "adjective", "PO": "adjective", "CD": "number", "VB": "verb"}
NOMINAL, HEADS, VERBS = set(KINDS[:4]), set(KINDS[:2]), set(KINDS[4:6])
FEATURES = (
    *("broken", "chance", "log_chance", "lateness", "repeated", "linked"),
    *("cut_modifier", "cut_to_verb", "cut_length"),
    *("starts_chunk", "starts_phrase", "starts_sentence", "starts_linked", "ends_phrase"),
    *(f"{place}_{kind}" for place in ("first", "last", "word") for kind in KINDS),
)


@dataclass(frozen=True)
class Word:
    """A chunk is a run of nouns and their modifiers, or any other word alone."""

    written: str
    kind: str
    link: str  # what joins its chunk to the one before
    starts_phrase: bool  # after punctuation
    starts_chunk: bool
    ends_chunk: bool = True

    @property
    def stem(self) -> str:
        return stem(self.written.lower())


@dataclass(frozen=True)
class Phrasing:
    """The last axis of the four terms is FEATURES."""

    units: list[str]
    classes: np.ndarray
    selection: np.ndarray
    transition: np.ndarray
    first: np.ndarray
    last: np.ndarray
    links: np.ndarray

    def graph(self, weights: np.ndarray) -> TextGraph:
        terms = self.selection, self.transition, self.first, self.last
        selection, transition, first, last = (term @ weights for term in terms)
        return TextGraph(self.units, self.classes, selection, transition, first, last, self.links)

    def features(self, path: Sequence[int]) -> np.ndarray:
        steps = self.transition[path[:-1], path[1:]].sum(0)
        return self.first[path[0]] + self.selection[path].sum(0) + steps + self.last[path[-1]]


def vector(**features: float) -> np.ndarray:
    return np.array([features.get(name, 0) for name in FEATURES], np.float32)


def kind_of(written: str, is_first: bool) -> str:
    found = tag(word := written.lower())
    if AUXILIARY.fullmatch(word) or PRONOUN.fullmatch(word):
        return "other"
    if written[0].isupper() and not is_first and found not in ("POS", "PRP"):
        return "name"
    return "gerund" if found == "VBG" else KIND_OF_TAG.get(found[:2], "other")


def words_in(sentence: str) -> list[Word]:
    found: list[Word] = []
    for phrase in phrases(sentence):
        between: list[str] = []
        start = len(found)
        for place, written in enumerate(phrase):
            if written.lower() in SILENT | JOINING:
                between.append(written.lower())
                continue
            kind, is_first = kind_of(written, not (found or place)), len(found) == start
            link = " ".join(word for word in between if word in JOINING)
            is_inside = not (is_first or between) and {kind, found[-1].kind} <= NOMINAL
            if is_inside:
                link, found[-1] = found[-1].link, replace(found[-1], ends_chunk=False)
            found.append(Word(written, kind, link, is_first, not is_inside))
            between = []
    return found


def phrasing_of(text: str, selector: Selector) -> Phrasing:
    body = Body(text)
    chance = dict(zip(body.stems, np.exp(selector.log_probabilities(body)), strict=True))
    split = (words_in(s) for line in lines_of(text) for s in split_sentences(line))
    sentences = [words[:LONGEST_SENTENCE] for words in split if words]
    sentences = sentences or [[Word(next(iter(body.spellings)), "other", "", True, True)]]
    pairs = Counter((a.stem, b.stem) for words in sentences for a, b in pairwise(words))
    kept = list(richest(sentences, chance))
    words = [word for number in kept for word in sentences[number]]
    selection, first, last = np.zeros((3, len(words), len(FEATURES)))
    transition = np.tile(vector(broken=1), (len(words), len(words), 1))
    links = np.full(transition.shape[:2], "", object)
    places = ((number, place) for number in kept for place in range(len(sentences[number])))
    for v, (number, place) in enumerate(places):
        word, *rest = sentences[number][place:]
        p = chance.get(word.stem, min(chance.values()))
        selection[v] = vector(chance=p, log_chance=math.log(p), **{f"word_{word.kind}": 1})
        first[v] = opening(word, place) + vector(lateness=math.log1p(number))
        last[v] = closing(word, not rest or rest[0].starts_phrase)
        for length, features, link in steps(word, rest, pairs):
            transition[v, v + 1 + length], links[v, v + 1 + length] = features, link
    classes = np.unique([word.stem for word in words], return_inverse=True)[1]
    units = [word.written if word.kind == "name" else spelling(word, body) for word in words]
    return Phrasing(units, classes, selection, transition, first, last, links)


def spelling(word: Word, body: Body) -> str:
    lower = word.written.lower()
    return body.spelling(lower) if lower in body.spellings else word.written


def richest(sentences: list[list[Word]], chance: dict[str, float]) -> Iterator[int]:
    """Yield the first sentence, and then those with the likeliest words, while there is room."""

    def worth(number: int) -> float:
        stems = {word.stem for word in sentences[number]}
        return sum(sorted(chance.get(name, 0) for name in stems)[-6:]) if number else math.inf

    size = 0
    for number in sorted(range(len(sentences)), key=worth, reverse=True):
        if (size := size + len(sentences[number])) > VERTICES:
            return
        yield number


def opening(word: Word, place: int) -> np.ndarray:
    return vector(
        broken=word.kind == "other",
        starts_chunk=word.starts_chunk,
        starts_phrase=word.starts_phrase,
        starts_sentence=not place,
        starts_linked=bool(word.link),
        **{f"first_{word.kind}": 1},
    )


def closing(word: Word, ends_phrase: bool) -> np.ndarray:
    is_whole = (word.ends_chunk and word.kind in HEADS) or (ends_phrase and word.kind != "other")
    return vector(broken=not is_whole, ends_phrase=ends_phrase, **{f"last_{word.kind}": 1})


def steps(word: Word, rest: list[Word], pairs: Counter) -> Iterator[tuple[int, np.ndarray, str]]:
    """Yield the number of words cut out, the features and the link of each edge that reads well."""
    chunks = phrase_breaks = 0
    for length, after in enumerate(rest[:LONGEST_CUT]):
        chunks += after.starts_chunk
        phrase_breaks += after.starts_phrase
        link = after.link if chunks else ""
        repeated = math.log(max(1, pairs[word.stem, after.stem]))
        features = {"linked": bool(link), "repeated": repeated, "cut_length": math.log1p(length)}
        follows_an_aside = length and rest[0].starts_phrase and after.starts_phrase
        if chunks <= word.ends_chunk and not phrase_breaks:
            if not length or are_modifiers(word, rest[:length], after):
                yield length, vector(**features, cut_modifier=bool(length)), link
        elif follows_an_aside and word.kind in HEADS and after.kind == "verb" and not link:
            yield length, vector(**features, cut_to_verb=1), link
        # To cut one of these out would reverse the sense.
        if NEGATION.fullmatch(after.written.lower()) or NEGATION.fullmatch(after.link):
            return


def are_modifiers(word: Word, cut: list[Word], after: Word) -> bool:
    """A name has no middle to spare, and "million" or "km" is nothing without its number."""
    splits_a_name = not word.ends_chunk and word.kind == after.kind == "name"
    return not splits_a_name and all(each.kind != "number" for each in cut)


def dangles(title: str) -> bool:
    """Say whether it opens a clause, and ends before that clause's verb."""
    for word in reversed(words_in(title)):
        if word.kind in VERBS or AUXILIARY.fullmatch(word.written.lower()):
            return False
        if OPENS_A_CLAUSE.fullmatch(word.written.lower()):
            return True
    return False
