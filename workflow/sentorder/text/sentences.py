"""Split a paragraph into sentences. sentencex proposes the boundaries, and rules correct them.

sentencex is given the text with its quotes, brackets and footnotes blanked out, because one
unmatched quote or bracket would make it merge many sentences. In unclear cases the rules do not
split: two merged sentences stay in order, but the halves of one sentence may be moved apart.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated

import sentencex
from pydantic import AfterValidator

from sentorder.support.errors import InputError
from sentorder.text.labels import is_label

LINE_END_PATTERN = re.compile(r"\r\n|\r|\n")

# The patterns below prepare the text for sentencex.

QUOTES_AND_BRACKETS = "\"'()[]{}“”‘’„‚«»‹›「」『』（）"  # noqa: RUF001
# A quote, a bracket, or whitespace other than a space: sentencex can crash on a no-break space.
BLANKED_CHARACTER_PATTERN = re.compile(rf"[{re.escape(QUOTES_AND_BRACKETS)}]|[^\S ]")
# A closing quote or bracket, or the end of Markdown emphasis.
CLOSING_MARK_REGEX = r"""["')\]}”’“«»›」』）*_]"""  # noqa: RUF001
# "[3]", "[citation needed]", "²" or "†".
FOOTNOTE_REGEX = r"\[[^\[\]]{1,40}\]|[¹²³⁰-⁹†‡]"
# " [3]", " (Smith 2020a)", the "3,4" in "shown.3,4", or a French closing quote after a space.
CITATION_REGEX = (
    r" \[[^\[\]]{1,40}\]| \([^()]{1,60} \d{4}[a-z]?\)|(?<=[a-z]{2}\.)\d[\d,\u2013-]{,11}| »"
)
# A sentence's tail is what still belongs to it after its final punctuation. A citation belongs to
# it only if a new sentence or the end of the text follows.
TAIL_PATTERN = re.compile(
    rf"(?:{CLOSING_MARK_REGEX}|{FOOTNOTE_REGEX}|(?:{CITATION_REGEX})(?= [A-Z]|$))*"
)
PUNCTUATION_AND_TAIL_PATTERN = re.compile(rf"([.?!…。？！])({TAIL_PATTERN.pattern})")  # noqa: RUF001
# The apostrophe in "it's." or the bracket in "(is).". Replacing it with a space would leave what
# looks like an initial or an abbreviation, so it is replaced with a letter.
MARK_INSIDE_WORD_PATTERN = re.compile(
    rf"(?<=\w)['\u2019](?=\w)|(?<=\w){CLOSING_MARK_REGEX}(?=[.?!])"
)
# English words that sentencex mistakes for abbreviations when they end a sentence.
FALSE_ABBREVIATION_PATTERN = re.compile(
    r"""
    # These do abbreviate before a number or a numeral, as in "art. IV", so a word must follow:
    \b(?:art|fig|no|rep|Art|No|Jan)
    (?=\.\ +(?: [A-Z][a-z]                                  # "art. The",
              | (?<!fig\.\ )[AI]\ (?!of|and|to|in)[a-z]     # "art. I left", but not "art. I of",
              | (?![IVXLC]+\b)[A-Z]{3} ))                   # or "art. NASA", but not "art. XII".
    # These are always treated as words: "I was ill. We left."
    | \b(?:ar[ck]|brig|con|fed|id|ill|may|me|miss|ok|ore|pa|Bart|Fed|ID|Ida|Ken|May|O[Kk])
      (?=\.\ )
    """,
    re.VERBOSE,
)

# The patterns below reject boundaries that sentencex proposes.

# A quotation or an aside of up to 300 characters, which is never split.
ENCLOSED_PATTERN = re.compile(
    r"""
    # Straight double quotes, the first of them at the start of a word.
    (?<![^\s(\[—])"\w[^"]{,300}?(?<=\S)"(?!\w)
    # Curly double quotes, in English and German style.
    | “[^“”]{,300}” | „[^„“”]{,300}[“”]
    # Single quotes from a capital letter to punctuation: 'Go.' The one in 'Tis is an apostrophe.
    | (?<![^\s(\[—])['‘](?!T(?:is|was)\b)(?=[A-Z]).{,300}?[.,?!]['’](?!\w)
    # French and CJK quotes.
    | «[^«»]{,300}» | 「[^「」]{,300}」
    # Parentheses that are not part of an emoticon such as ":(", and square brackets.
    | (?<![:;=-])\([^()]{,300}(?<![:;=-])\) | \[[^\[\]()]{,300}\]
    """,  # noqa: RUF001
    re.VERBOSE,
)
# No sentence ends at one of these abbreviations if a reference number follows: "Fig. 3".
REFERENCE_ABBREVIATION_PATTERN = re.compile(
    r"(?i)\b(al|eqn?s?|figs?|tab|sect?|ch|chap|thm|lem|def|alg|app|refs?|vols?|pp?|nos?|ca|approx)\.$"
)
# The start of a reference number: "3", "S3", "A.1", or the bracket in "et al. (2020)".
REFERENCE_NUMBER_PATTERN = re.compile(r"[(\[]|[A-Z]?\.?\d")
# No sentence ends at one of these before a lowercase word, even in text that has no capitals.
ABBREVIATION_PATTERN = re.compile(
    r"(?i)\b(al|cf|approx|resp|viz|lbs?|oz|tb?sps?|hrs?|qt|pkg|e\.g|i\.e)\.$"
)
# A quantity in a recipe ends a sentence only before a typical first word. So "2 tbsp. Dijon"
# continues, and "8 oz. It" does not.
QUANTITY_PATTERN = re.compile(r"[\d½¼¾] ?(tb?sps?|oz|lbs?|qt|pkg|Tbsp)\.$")
TYPICAL_FIRST_WORD_PATTERN = re.compile(
    r"(A|An|The|Then|This|That|It|I|We|You|He|She|They|Add|Mix|Stir)\b"
)
# The attribution after a quoted question or exclamation: `"Why?" Tom asked.`
ATTRIBUTION_PATTERN = re.compile(r"(\w+ ){1,2}(said|asked|cried|shouted|replied|whispered)[.,]")
# An abbreviation in the name of a journal or an institution: "Proc. Natl. Acad. Sci."
JOURNAL_ABBREVIATION_PATTERN = re.compile(
    r"\b(Proc|Natl|Acad|Conf|Trans|Int|Rev|Phys|Soc|Assoc|Comput|Univ|Dept)\.$"
)
# A period after a word of up to six letters, an ellipsis, "?", "!", or punctuation inside a closing
# mark. In text that uses capitals, a lowercase word after one of these continues the sentence.
WEAK_ENDING_PATTERN = re.compile(rf"(\b\w{{1,6}}\.|\.\.|…|[.?!]{CLOSING_MARK_REGEX}+|[?!])$")
# Some languages write an ordinal number with a period, as in the German "am 5. Mai".
ORDINAL_PATTERN = re.compile(r"(^|\s)\d{1,3}\.$")
ORDINAL_PERIOD_LANGUAGES = ("cs", "da", "de", "et", "fi", "hr", "hu", "nb", "no", "sk", "sl", "tr")


def parse_language_code(code: str) -> str:
    """Return the two lowercase letters of a code such as "en", "de-AT" or "DE_at".

    Raise `InputError` if the code does not have that form.
    """
    match = re.fullmatch(r"([a-z]{2})([-_]\w+)*", code.lower())
    if not match:
        raise InputError(f"'{code}' is not a language code. Give one such as en, de or zh")
    return match[1]


Language = Annotated[str, AfterValidator(parse_language_code)]


def segment(text: str, language: str = "en") -> list[str]:
    """Split one paragraph into sentences, keeping all whitespace: `"".join(result) == text`."""
    is_enclosed = bytearray(len(text) + 1)  # for each offset, whether it is inside a quotation
    for match in ENCLOSED_PATTERN.finditer(text):
        opening, closing = match.span()
        is_enclosed[opening + 1 : closing] = b"\1" * (closing - opening - 1)
    sentences = []
    start = 0
    for end in propose_boundaries(text, language):
        # The rules need only an abbreviation's length of text before, and a few words after.
        before = text[max(start, end - 16) : end].lstrip()
        after = text[end : end + 40].lstrip()
        if not before or not after or is_enclosed[end]:
            continue
        first_character = text[start : start + 20].lstrip(f" {QUOTES_AND_BRACKETS}")[:1]
        is_capitalized = first_character.isupper()
        is_only_a_label = end - start <= 16 and is_label(before)
        if not is_only_a_label and not sentence_continues(before, after, is_capitalized, language):
            sentences.append(text[start:end])
            start = end
    return [*sentences, text[start:]]


def propose_boundaries(text: str, language: str) -> Iterator[int]:
    """Yield the offset of each sentence end that sentencex finds, moved past the sentence's tail.

    The tail is the closing quotes, footnotes and citations after the final punctuation. The
    characters that would mislead sentencex are masked first. Masking preserves all offsets.
    """
    masked = PUNCTUATION_AND_TAIL_PATTERN.sub(lambda match: match[1] + " " * len(match[2]), text)
    masked = MARK_INSIDE_WORD_PATTERN.sub("x", masked)
    masked = BLANKED_CHARACTER_PATTERN.sub(" ", masked)
    if language == "en":
        masked = FALSE_ABBREVIATION_PATTERN.sub(lambda match: "x" * len(match[0]), masked)
    end = 0
    for sentence in map(str.strip, sentencex.segment(language, masked)):
        if sentence:
            end = masked.index(sentence, end) + len(sentence)
            tail = TAIL_PATTERN.match(text, end)
            yield tail.end() if tail else end


def sentence_continues(before: str, after: str, is_capitalized: bool, language: str) -> bool:
    """Return whether a proposed boundary is wrong, given the text just before and after it.

    `is_capitalized` is whether the sentence starts with a capital letter. If it does not, the text
    may be all lowercase, so a lowercase word after the boundary says little.
    """
    starts_with_letter = bool(re.match(r"[^\W\d_]+", after))
    is_next_lowercase = starts_with_letter and after.split()[0].islower()
    return bool(
        after[0] in ",;"
        or (is_next_lowercase and is_capitalized and WEAK_ENDING_PATTERN.search(before))
        or (is_next_lowercase and ABBREVIATION_PATTERN.search(before))
        or (REFERENCE_ABBREVIATION_PATTERN.search(before) and REFERENCE_NUMBER_PATTERN.match(after))
        or (QUANTITY_PATTERN.search(before) and not TYPICAL_FIRST_WORD_PATTERN.match(after))
        or (before[-2:-1] in ("?", "!") and ATTRIBUTION_PATTERN.match(after))
        or JOURNAL_ABBREVIATION_PATTERN.search(before)
        or (language in ORDINAL_PERIOD_LANGUAGES and ORDINAL_PATTERN.search(before))
    )


def split_at_line_ends(text: str) -> list[str]:
    """Split a text at LF, CR and CRLF only.

    `str.splitlines` would also split at a form feed or a Unicode separator inside a sentence.
    """
    return LINE_END_PATTERN.split(text)


def collapse_whitespace(texts: Iterable[str]) -> list[str]:
    """Strip each text and reduce its whitespace to single spaces. Leave out blank texts."""
    return [" ".join(words) for text in texts if (words := text.split())]


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Split a text into sentences with collapsed whitespace. Line breaks count as spaces."""
    single_line = " ".join(text.split())
    return collapse_whitespace(segment(single_line, language))
