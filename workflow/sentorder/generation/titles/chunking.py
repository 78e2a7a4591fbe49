"""Shallow parsing for the phrase model: give each word a coarse word class, and find chunks.

A chunk is a run of nouns and their modifiers, or any other word on its own. A phrase is a run of
words that no punctuation interrupts. Link words, which are the prepositions and "and", join chunks.
"""

import re
from dataclasses import dataclass, replace

from sentorder.generation.words import FUNCTION_WORDS, pos_tag, split_phrases, stem

# A title can leave these out and keep its meaning.
OMITTED_WORDS = {
    *("a", "an", "the", "has", "have", "had", "been"),
    *("its", "their", "his", "her", "also"),
}
# These are written between the words of a title, and do not count toward its length.
LINK_WORDS = {*FUNCTION_WORDS, "and"} - OMITTED_WORDS
# Auxiliary and reporting verbs, and contractions other than "'s", such as "don't" and "we'll".
AUXILIARY_PATTERN = re.compile(
    r"is|are|was|were|be|being|do|does|did|said|says|told|let|\w+['\u2019](?!s)\w+"
)
# Pronouns that a tagger would take for possessives ("it's") or adjectives ("such").
PRONOUN_PATTERN = re.compile(
    r"(?:it|there|that|he|she|what|here|let)['\u2019]s|other|such|same|many|more"
)
CLAUSE_OPENER_PATTERN = re.compile(
    r"that|which|who|whose|when|where|while|because|if|whether|although"
)

WORD_CLASSES = ("name", "noun", "adjective", "number", "gerund", "verb", "other")
NOUN_CHUNK_CLASSES = {"name", "noun", "adjective", "number"}
HEAD_CLASSES = {"name", "noun"}  # the classes that can be the main word of a chunk
VERB_CLASSES = {"gerund", "verb"}
CLASS_BY_TAG_PREFIX = {
    "NN": "noun",
    "JJ": "adjective",
    "PO": "adjective",  # a possessive
    "CD": "number",
    "VB": "verb",
}


@dataclass(frozen=True)
class Word:
    """One occurrence of a word in a sentence, with its place in a chunk and in a phrase."""

    text: str  # as it is written
    word_class: str  # one of WORD_CLASSES
    link: str  # the link words that join its chunk to the chunk before, or ""
    starts_phrase: bool
    starts_chunk: bool
    ends_chunk: bool = True

    @property
    def stem(self) -> str:
        """The stem of the word, in lower case."""
        return stem(self.text.lower())


def classify_word(text: str, starts_sentence: bool) -> str:
    """Return which of WORD_CLASSES a word is. A capital marks a name, except at the start."""
    word = text.lower()
    tag = pos_tag(word)
    if AUXILIARY_PATTERN.fullmatch(word) or PRONOUN_PATTERN.fullmatch(word):
        return "other"
    if text[0].isupper() and not starts_sentence and tag not in ("POS", "PRP"):
        return "name"
    if tag == "VBG":
        return "gerund"
    return CLASS_BY_TAG_PREFIX.get(tag[:2], "other")


def chunk_sentence(sentence: str) -> list[Word]:
    """Return a sentence's words with their word classes and their chunk and phrase boundaries.

    OMITTED_WORDS are dropped. LINK_WORDS are moved into the `link` of the chunk that follows them.
    """
    words: list[Word] = []
    for phrase in split_phrases(sentence):
        skipped: list[str] = []  # since the last word that was kept
        starts_phrase = True
        for position, text in enumerate(phrase):
            lower = text.lower()
            if lower in OMITTED_WORDS or lower in LINK_WORDS:
                skipped.append(lower)
                continue
            word_class = classify_word(text, starts_sentence=not words and position == 0)
            continues_chunk = (
                not starts_phrase
                and not skipped
                and word_class in NOUN_CHUNK_CLASSES
                and words[-1].word_class in NOUN_CHUNK_CLASSES
            )
            if continues_chunk:
                link = words[-1].link
                words[-1] = replace(words[-1], ends_chunk=False)
            else:
                link = " ".join(word for word in skipped if word in LINK_WORDS)
            words.append(Word(text, word_class, link, starts_phrase, not continues_chunk))
            skipped = []
            starts_phrase = False
    return words


def ends_in_open_clause(title: str) -> bool:
    """Return whether a title opens a subordinate clause and ends before that clause's verb."""
    for word in reversed(chunk_sentence(title)):
        if word.word_class in VERB_CLASSES or AUXILIARY_PATTERN.fullmatch(word.text.lower()):
            return False
        if CLAUSE_OPENER_PATTERN.fullmatch(word.text.lower()):
            return True
    return False
