"""English word tokenization, stemming and part-of-speech tagging."""

import re
from functools import lru_cache

from nltk.stem.porter import PorterStemmer
from textblob.en import parser

ARTICLES = ("a", "an", "the")
PREPOSITIONS = (
    *("of", "in", "on", "for", "with", "to", "by", "from", "at", "as", "into", "over", "under"),
    *("between", "through", "about", "without", "via", "after", "against", "amid"),
)
FUNCTION_WORDS = (*ARTICLES, *PREPOSITIONS)
# Letters and digits, perhaps joined by apostrophes, hyphens or the separators inside a number:
# "it's", "well-known", "1,000.5".
WORD_PATTERN = r"[^\W_]+(?:['\u2019-][^\W_]+|(?<=\d)[.,]\d+)*"
PHRASE_PATTERN = re.compile(rf"{WORD_PATTERN}(?: +{WORD_PATTERN})*")
POSSESSIVE_PATTERN = re.compile(r"['\u2019]s$")
STEMMER = PorterStemmer()


def split_phrases(text: str) -> list[list[str]]:
    """Split a text into phrases: runs of words that no punctuation or line break interrupts."""
    return [phrase.split() for phrase in PHRASE_PATTERN.findall(text)]


def words(text: str) -> list[str]:
    """Return the words of a text, in lower case."""
    return [word.lower() for phrase in split_phrases(text) for word in phrase]


def content_words(text: str) -> list[str]:
    """Return the words of a text that are not in FUNCTION_WORDS, in lower case."""
    return [word for word in words(text) if word not in FUNCTION_WORDS]


@lru_cache(1 << 17)
def stem(word: str) -> str:
    """Return the Porter stem of a word, without any possessive ending."""
    return STEMMER.stem(POSSESSIVE_PATTERN.sub("", word))


@lru_cache(1 << 17)
def pos_tag(word: str) -> str:
    """Return the most likely Penn Treebank tag of a lower-case word.

    The word is tagged alone, because a vertex of a graph has no context. The words "of" and "to"
    are returned as their own tags, and a word that ends in "'s" is tagged as a possessive, "POS".
    """
    if word in ("of", "to"):
        return word
    if word in ARTICLES:
        return "DT"
    if word in PREPOSITIONS:
        return "IN"
    if POSSESSIVE_PATTERN.search(word):
        return "POS"
    return parser.find_tags([word])[0][1]
