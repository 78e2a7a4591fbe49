"""Detect text that is clearly not in any of the languages that a model was trained on.

Names, quotations and lists of dishes or species mislead every language identifier. So only whole
sentences are used, without their quotations and lists. The identifier must reach the same
conclusion when capitalized words are removed, and for a short text an English dictionary can
overrule it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from sentorder.support.errors import InputError
from sentorder.text.endings import has_sentence_ending

WORD_PATTERN = re.compile(r"[^\W\d_]+")  # letters of any script
# Text in double quotes or parentheses, or a URL.
QUOTATION_PATTERN = re.compile(r'"[^"]*"|“[^“”]*”|\([^()]*\)|https?://\S+')
# Three or more list items of up to four words, each after a comma: ", pesto, penne, ricotta".
COMMA_LIST_PATTERN = re.compile(r"(,( [\w'-]+){1,4}(?=[,.])){3,}")
# These words identify most English text before the identifier has to be loaded. No other widely
# used language has them.
ENGLISH_STOP_WORD_PATTERN = re.compile(
    r"(?i)\b(the|and|of|that|with|it|its|this|they|she|his|you|from|into|were|then|which|their)\b"
)
MIN_STOP_WORD_SHARE = 0.05  # for a text to count as English
MIN_DICTIONARY_WORD_SHARE = 0.5  # for a short text to count as English
SHORT_TEXT_WORDS = 30  # a text with fewer words is short
# The dictionary's corpus quotes other languages too, so words that are rare in it are ignored.
MIN_DICTIONARY_FREQUENCY = 5
MIN_SAMPLE_BYTES = 30
MAX_SAMPLE_CHARACTERS = 4000
MAX_KNOWN_LANGUAGE_PROBABILITY = 0.002  # for a text to count as being in an unknown language
CORPUS_SAMPLE_DOCUMENTS = 300
MIN_CORPUS_SHARE = 0.02  # of the documents, for a language to count as one of the corpus's
ENGLISH = ("en",)

Languages = Sequence[str] | None  # language codes; None accepts any language


class UnknownLanguage(InputError):
    """An error for text in a language that the model was not trained on."""

    language = ""  # the code of the detected language


def detect_unknown_language(
    units: Sequence[str], known_languages: Languages = ENGLISH
) -> str | None:
    """Return the text's language code if it is clearly neither English nor a known language.

    Return None otherwise, which includes text that is too short to tell. If `known_languages` is
    None, every language is accepted.
    """
    if known_languages is None:
        return None
    text = " ".join(filter(looks_like_sentence, units))[:MAX_SAMPLE_CHARACTERS]
    text = QUOTATION_PATTERN.sub(" ", text)
    text = COMMA_LIST_PATTERN.sub("", text)
    words = WORD_PATTERN.findall(text)
    text_without_names = " ".join(word for word in words if not word[0].isupper())
    if len(text_without_names.encode()) < MIN_SAMPLE_BYTES:
        return None
    if len(ENGLISH_STOP_WORD_PATTERN.findall(text)) >= MIN_STOP_WORD_SHARE * len(words):
        return None
    probabilities = dict(load_identifier().rank(text))
    probabilities_without_names = dict(load_identifier().rank(text_without_names))
    known_probabilities = (
        distribution.get(code, 0)
        for distribution in (probabilities, probabilities_without_names)
        for code in ("en", *known_languages)
    )
    if max(known_probabilities) > MAX_KNOWN_LANGUAGE_PROBABILITY:
        return None
    if len(words) < SHORT_TEXT_WORDS and dictionary_word_share(words) >= MIN_DICTIONARY_WORD_SHARE:
        return None
    return max(probabilities, key=probabilities.__getitem__)


def require_language(units: Sequence[str], place: object, known_languages: Languages) -> None:
    """Raise `UnknownLanguage` if the text is clearly neither English nor a known language.

    `place` names the text in the error. If `known_languages` is None, every language is accepted.
    """
    language = detect_unknown_language(units, known_languages)
    if not language:
        return
    names = ", ".join("English" if code == "en" else f"'{code}'" for code in known_languages or ())
    error = UnknownLanguage(
        f"{place}: the text is not {names} (detected '{language}'), and the model was not "
        "trained on any other language. Train one with `sentorder train --encoder NAME` and a "
        "multilingual encoder, or pass --any-language to use this one anyway."
    )
    error.language = language
    raise error


def detect_corpus_languages(documents: Sequence[Sequence[str]]) -> list[str]:
    """Return the sorted codes of the languages in an evenly spaced sample of a corpus.

    A document that is not clearly in another language counts as English. A language is left out if
    it has under MIN_CORPUS_SHARE of the sample.
    """
    step = max(len(documents) // CORPUS_SAMPLE_DOCUMENTS, 1)
    sample = documents[::step]
    counts = Counter(detect_unknown_language(document) or "en" for document in sample)
    return sorted(code for code, count in counts.items() if count >= MIN_CORPUS_SHARE * len(sample))


def looks_like_sentence(unit: str) -> bool:
    """Return whether a unit ends like a sentence, or has more than three uncapitalized words."""
    uncapitalized = [word for word in WORD_PATTERN.findall(unit[:200]) if not word[0].isupper()]
    return has_sentence_ending(unit) or len(uncapitalized) > 3


def dictionary_word_share(words: list[str]) -> float:
    """Return the share of the words that are common English words of three or more letters."""
    from textblob.en import spelling

    count = sum(
        len(word) > 2 and spelling.get(word.lower(), 0) >= MIN_DICTIONARY_FREQUENCY
        for word in words
    )
    return count / len(words)


@cache
def load_identifier() -> Any:
    """Load py3langid's language identifier, set to return normalized probabilities."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
