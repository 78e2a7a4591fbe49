"""Where sentences end. sentencex proposes, and a few rules mend what it gets wrong.

It reads text with no quotes, brackets or footnotes, because a stray one would swallow sentences.
Where in doubt the rules join: a joined pair stays in order, and the halves of a sentence do not.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated

import sentencex
from pydantic import AfterValidator

from sentorder.support.errors import InputError
from sentorder.text.labels import is_label

LINE_END = re.compile(r"\r\n|\r|\n")
MARKS = "\"'()[]{}“”‘’„‚«»‹›「」『』（）"  # noqa: RUF001
MARK = re.compile(rf"[{re.escape(MARKS)}]|[^\S ]")  # sentencex can crash on a hard space
CLOSING = r"""["')\]}”’“«»›」』）*_]"""  # noqa: RUF001
FOOTNOTE = r"\[[^\[\]]{1,40}\]|[¹²³⁰-⁹†‡]"
# These belong to the sentence before them only if another one follows.
CITATION = r" \[[^\[\]]{1,40}\]| \([^()]{1,60} \d{4}[a-z]?\)|(?<=[a-z]{2}\.)\d[\d,\u2013-]{,11}| »"
TAIL = re.compile(rf"(?:{CLOSING}|{FOOTNOTE}|(?:{CITATION})(?= [A-Z]|$))*")
STOP_AND_TAIL = re.compile(rf"([.?!…。？！])({TAIL.pattern})")  # noqa: RUF001
# A short quotation or aside that is opened and closed is kept whole. ":(" opens nothing.
ENCLOSED = re.compile(
    r"""(?<![^\s(\[—])"\w[^"]{,300}?(?<=\S)"(?!\w) | “[^“”]{,300}” | „[^„“”]{,300}[“”]
    | (?<![^\s(\[—])['‘](?!T(?:is|was)\b)(?=[A-Z]).{,300}?[.,?!]['’](?!\w)
    | «[^«»]{,300}» | 「[^「」]{,300}」
    | (?<![:;=-])\([^()]{,300}(?<![:;=-])\) | \[[^\[\]()]{,300}\]""",  # noqa: RUF001
    re.VERBOSE,
)
# No sentence ends at one of these before a number or a bracket.
REFERENCE = re.compile(
    r"(?i)\b(al|eqn?s?|figs?|tab|sect?|ch|chap|thm|lem|def|alg|app|refs?|vols?|pp?|nos?|ca|approx)\.$"
)
# Nor at one of these before a small letter, even in text that has no capitals.
ABBREVIATION = re.compile(r"(?i)\b(al|cf|approx|resp|viz|lbs?|oz|tb?sps?|hrs?|qt|pkg|e\.g|i\.e)\.$")
# "2 tbsp. Dijon" goes on, and "8 oz. It" does not.
MEASURE = re.compile(r"[\d½¼¾] ?(tb?sps?|oz|lbs?|qt|pkg|Tbsp)\.$")
OPENER = re.compile(r"(A|An|The|Then|This|That|It|I|We|You|He|She|They|Add|Mix|Stir)\b")
SPEAKER = re.compile(r"(\w+ ){1,2}(said|asked|cried|shouted|replied|whispered)[.,]")
JOURNAL = re.compile(r"\b(Proc|Natl|Acad|Conf|Trans|Int|Rev|Phys|Soc|Assoc|Comput|Univ|Dept)\.$")
# As a space, the mark in "it's." or "(is)." would leave an initial or an abbreviation.
INSIDE_WORD = re.compile(rf"(?<=\w)['\u2019](?=\w)|(?<=\w){CLOSING}(?=[.?!])")
# In text with capitals, a small letter after one of these means that the sentence goes on.
SHORT_WORD = re.compile(rf"(\b\w{{1,6}}\.|\.\.|…|[.?!]{CLOSING}+|[?!])$")
# sentencex takes these English words for abbreviations. Those of the first group are so before a
# number or a numeral, as in "art. IV".
WORD_LIKE_AN_ABBREVIATION = re.compile(
    r"""\b(?:art|fig|no|rep|Art|No|Jan)
      (?=\.\ +(?:[A-Z][a-z] | (?<!fig\.\ )[AI]\ (?!of|and|to|in)[a-z] | (?![IVXLC]+\b)[A-Z]{3}))
    | \b(?:ar[ck]|brig|con|fed|id|ill|may|me|miss|ok|ore|pa|Bart|Fed|ID|Ida|Ken|May|O[Kk])
      (?=\.\ )""",
    re.VERBOSE,
)
ORDINALS_HAVE_A_STOP = ("cs", "da", "de", "et", "fi", "hr", "hu", "nb", "no", "sk", "sl", "tr")


def known_language(code: str) -> str:
    if not (found := re.fullmatch(r"([a-z]{2})([-_]\w+)*", code.lower())):
        raise InputError(f"'{code}' is no language code. Give one such as en, de or zh")
    return found[1]


Language = Annotated[str, AfterValidator(known_language)]


def segment(text: str, language: str = "en") -> list[str]:
    """Cut one paragraph into pieces that join to give it back."""
    enclosed = bytearray(len(text) + 1)
    for start, end in (span.span() for span in ENCLOSED.finditer(text)):
        enclosed[start + 1 : end] = b"\1" * (end - start - 1)
    pieces, start = [], 0
    for end in proposed_ends(text, language):
        before, after = text[max(start, end - 16) : end].lstrip(), text[end : end + 40].lstrip()
        if before and after and not enclosed[end]:
            is_cased = text[start : start + 20].lstrip(f" {MARKS}")[:1].isupper()
            is_bare_label = end - start <= 16 and is_label(before)
            if not is_bare_label and not goes_on(before, after, is_cased, language):
                pieces.append(text[start:end])
                start = end
    return [*pieces, text[start:]]


def proposed_ends(text: str, language: str) -> Iterator[int]:
    plain = STOP_AND_TAIL.sub(lambda found: found[1] + " " * len(found[2]), text)
    plain = INSIDE_WORD.sub("x", plain)
    plain = MARK.sub(" ", plain)
    if language == "en":
        plain = WORD_LIKE_AN_ABBREVIATION.sub(lambda word: "x" * len(word[0]), plain)
    end = 0
    for piece in filter(None, map(str.strip, sentencex.segment(language, plain))):
        end = plain.index(piece, end) + len(piece)
        tail = TAIL.match(text, end)
        yield tail.end() if tail else end


def goes_on(before: str, after: str, is_cased: bool, language: str) -> bool:
    is_small = bool(re.match(r"[^\W\d_]+", after)) and after.split()[0].islower()
    return bool(
        after[0] in ",;"
        or (is_small and is_cased and SHORT_WORD.search(before))
        or (is_small and ABBREVIATION.search(before))
        or (REFERENCE.search(before) and re.match(r"[(\[]|[A-Z]?\.?\d", after))
        or (MEASURE.search(before) and not OPENER.match(after))
        or (before[-2:-1] in ("?", "!") and SPEAKER.match(after))
        or JOURNAL.search(before)
        or (language in ORDINALS_HAVE_A_STOP and re.search(r"(^|\s)\d{1,3}\.$", before))
    )


def lines_of(text: str) -> list[str]:
    # str.splitlines would also break at form feeds and Unicode separators inside a sentence.
    return LINE_END.split(text)


def tidy(sentences: Iterable[str]) -> list[str]:
    """Collapse white space, and leave out what is then empty."""
    return [" ".join(words) for sentence in sentences if (words := sentence.split())]


def split_sentences(text: str, language: str = "en") -> list[str]:
    return tidy(segment(" ".join(text.split()), language))
