"""Words, their stems and their parts of speech."""

import re
from functools import lru_cache

from nltk.stem.porter import PorterStemmer
from textblob.en import parser

FUNCTION_WORDS = (
    *("a", "an", "the", "of", "in", "on", "for", "with", "to", "by", "from", "at", "as", "into"),
    *("over", "under", "between", "through", "about", "without", "via", "after", "against", "amid"),
)
WORD = r"[^\W_]+(?:['\u2019-][^\W_]+|(?<=\d)[.,]\d+)*"
PHRASE = re.compile(rf"{WORD}(?: +{WORD})*")
STEMMER = PorterStemmer()


def phrases(text: str) -> list[list[str]]:
    """Return the runs of words that no punctuation or line break interrupts."""
    return [phrase.split() for phrase in PHRASE.findall(text)]


def words(text: str) -> list[str]:
    return [word.lower() for phrase in phrases(text) for word in phrase]


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in FUNCTION_WORDS]


@lru_cache(1 << 17)
def stem(word: str) -> str:
    return STEMMER.stem(re.sub(r"['\u2019]s$", "", word))


@lru_cache(1 << 17)
def tag(word: str) -> str:
    """Return a word's likeliest part of speech, out of context, since a vertex has none."""
    if word in FUNCTION_WORDS:
        return word if word in ("of", "to") else "DT" if word in FUNCTION_WORDS[:3] else "IN"
    return "POS" if re.search(r"['\u2019]s$", word) else parser.find_tags([word])[0][1]
