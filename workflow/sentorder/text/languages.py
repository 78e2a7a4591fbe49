"""Whether a text is surely in none of the languages that a model knows.

Names, quotations and lists of dishes or species mislead any identifier. So it judges only whole
sentences less their quotations and lists, must say the same without the capitalised words, and in
a short text is overruled by a dictionary.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from sentorder.support.errors import InputError
from sentorder.text.endings import is_finished

WORD = re.compile(r"[^\W\d_]+")
QUOTED = re.compile(r'"[^"]*"|“[^“”]*”|\([^()]*\)|https?://\S+')
LISTED = re.compile(r"(,( [\w'-]+){1,4}(?=[,.])){3,}")
# These settle most English before anything is loaded. No other large language has them.
PLAINLY_ENGLISH = re.compile(
    r"(?i)\b(the|and|of|that|with|it|its|this|they|she|his|you|from|into|were|then|which|their)\b"
)
PLAIN_SHARE, KNOWN_SHARE = 0.05, 0.5
SHORT = 30  # words
COMMON = 5  # times in the word list's corpus, which quotes other languages too
LEAST_BYTES, CHARACTERS_READ = 30, 4000
KNOWN_CHANCE = 0.002
DOCUMENTS_SAMPLED = 300
LEAST_SHARE = 0.02  # of a corpus's documents, for their language to count as learnt
ENGLISH = ("en",)

Languages = Sequence[str] | None  # None takes any


class UnknownLanguage(InputError):
    language = ""  # its code


def other_language(units: Sequence[str], known: Languages = ENGLISH) -> str | None:
    """Return the code of the language, if it is surely neither English nor one of `known`."""
    if known is None:
        return None
    text = " ".join(filter(is_sentence, units))[:CHARACTERS_READ]
    text = LISTED.sub("", QUOTED.sub(" ", text))
    words = WORD.findall(text)
    unnamed = " ".join(word for word in words if not word[0].isupper())
    if len(unnamed.encode()) < LEAST_BYTES:
        return None
    if len(PLAINLY_ENGLISH.findall(text)) >= PLAIN_SHARE * len(words):
        return None
    whole, without_names = (dict(identifier().rank(each)) for each in (text, unnamed))
    chances = (each.get(code, 0) for each in (whole, without_names) for code in ("en", *known))
    if max(chances) > KNOWN_CHANCE:
        return None
    if len(words) < SHORT and known_share(words) >= KNOWN_SHARE:
        return None
    return max(whole, key=whole.__getitem__)


def require_language(units: Sequence[str], place: object, known: Languages) -> None:
    if language := other_language(units, known):
        names = ", ".join("English" if code == "en" else f"'{code}'" for code in known or ())
        error = UnknownLanguage(
            f"{place}: the text is not {names} (it reads as '{language}'), and the model has "
            "learnt no other language. Train one with `sentorder train --encoder NAME` and a "
            "multilingual encoder, or pass --any-language to use this one anyway."
        )
        error.language = language
        raise error


def languages_in(documents: Sequence[Sequence[str]]) -> list[str]:
    """Return the codes of a corpus's languages. Text that is surely no other counts as English."""
    sample = documents[:: max(len(documents) // DOCUMENTS_SAMPLED, 1)]
    counts = Counter(other_language(document) or "en" for document in sample)
    return sorted(code for code, count in counts.items() if count >= LEAST_SHARE * len(sample))


def is_sentence(unit: str) -> bool:
    small = [word for word in WORD.findall(unit[:200]) if not word[0].isupper()]
    return is_finished(unit) or len(small) > 3


def known_share(words: list[str]) -> float:
    from textblob.en import spelling

    known = (len(word) > 2 and spelling.get(word.lower(), 0) >= COMMON for word in words)
    return sum(known) / len(words)


@cache
def identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
