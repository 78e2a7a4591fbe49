"""Read each paragraph of a Markdown page as a passage whose units are sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from markdown_it.token import Token

from sentorder.inputs.file import UserFile
from sentorder.inputs.markdown.inline import find_sentence_offsets, strip_markup
from sentorder.inputs.markdown.page import Page, body_end, body_start, line_range
from sentorder.inputs.passages import LocatedUnit, Passage, Span, make_passage
from sentorder.support.limits import check_text_length
from sentorder.text.endings import has_sentence_ending
from sentorder.text.labels import find_labels, group_by_label
from sentorder.text.prose import MIN_WRAP_WIDTH

# A run-in heading in bold: "**Note:**", "**Setup.**", "**Note**:" or "**Note** -".
BOLD_LEAD_IN_PATTERN = re.compile(r"(\*\*|__)[^*_]+([:.]\1|\1 ?[:\u2013\u2014-])")
# A sentence that points to the next block: "Run the following command." or "It goes as follows."
# It does not match "the following day", or a colon after which the sentence itself goes on.
FORWARD_REFERENCE_PATTERN = re.compile(
    r"(?i)\bthe following\b(?! (day|morning|night|week|month|year|decade))[^:]*$|as follows\W*$"
)
# A label for a whole paragraph: "(A) ", "12) " or "[iv] ".
PARAGRAPH_LABEL_PATTERN = re.compile(r"[(\[]?(\w|\d+|[ivx]+)[)\]] ")
# How much of a paragraph's end is parsed to find its final punctuation.
MAX_ENDING_CHARACTERS = 300


def sentence_passages(page: Page, file: UserFile) -> Iterator[Passage]:
    """Yield a passage for each paragraph that is not fixed, at any depth.

    A paragraph is skipped if it has no sentences, or if its lines cannot be located in the page.
    """
    for inline in page.iter_paragraphs():
        if page.is_fixed(inline):
            continue
        start = body_start(inline)
        end = body_end(inline)
        body = inline.content[start:end]
        if not body.strip():
            continue
        check_text_length(len(inline.content), f"{file}, line {line_range(inline)[0] + 1}")
        units = split_paragraph(page, inline, start, end, file.read_options.language)
        if units:
            passage = make_passage(file, "sentences", units)
            passage.first_stays = must_keep_first(passage.sentences, inline.content[start:])
            passage.last_stays = must_keep_last(passage.sentences, inline.content[:end])
            yield passage


def split_paragraph(
    page: Page, inline: Token, start: int, end: int, language: str
) -> list[LocatedUnit]:
    """Split `inline.content[start:end]` into units, and locate each in the page's text.

    The parser removes a paragraph's indents and quote marks, so its lines are looked up in the
    page. Return an empty list if one cannot be found.
    """
    source = inline.content
    lines = source.split("\n")
    source_line_starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    page_line_starts = list(locate_lines(page, lines, line_range(inline)))
    if len(page_line_starts) < len(lines):
        return []

    def to_page_offset(source_offset: int) -> int:
        line = bisect_right(source_line_starts, source_offset) - 1
        return page_line_starts[line] + source_offset - source_line_starts[line]

    sentences = [
        (sentence_start, min(sentence_end, end))
        for sentence_start, sentence_end in find_sentence_offsets(inline, start, language)
        if sentence_start < end
    ]
    units = []
    for group in group_by_label([source[slice(*offsets)] for offsets in sentences]):
        unit_start = sentences[group[0]][0]
        unit_end = sentences[group[-1]][1]
        page_start = to_page_offset(unit_start)
        page_end = to_page_offset(unit_end - 1) + 1
        span = Span(page_start, page_end, bisect_right(page.line_starts, page_start))
        units.append((strip_markup(source[unit_start:unit_end], page.parser_env), span))
    return units


def locate_lines(page: Page, lines: list[str], line_numbers: range) -> Iterator[int]:
    """Yield the page offset of each line of a paragraph, stopping at one that is not found."""
    remaining_numbers = iter(line_numbers)
    for line in lines:
        for number in remaining_numbers:
            page_line = page.lines[number].rstrip()
            if page_line.endswith(line.strip()):
                yield page.line_starts[number] + len(page_line) - len(line.rstrip())
                break


def must_keep_first(sentences: list[str], source: str) -> bool:
    """Return whether the first sentence continues the previous block, or heads the paragraph.

    `source` is the paragraph's Markdown from that sentence on.
    """
    is_lowercase = [sentence[:1].islower() for sentence in sentences]
    if is_lowercase[0] and not all(is_lowercase):
        return True
    if starts_with_lead_in(source):
        return True
    # A label such as "(A)" that starts no series among the sentences labels the whole paragraph.
    return bool(PARAGRAPH_LABEL_PATTERN.match(source)) and not any(find_labels(sentences))


def must_keep_last(sentences: list[str], source: str) -> bool:
    """Return whether the last sentence is unfinished, or points to the next block.

    `source` is the paragraph's Markdown up to the end of that sentence.
    """
    ending = source[-MAX_ENDING_CHARACTERS:]
    # Stripping the markup may drop the last character, so it is appended again, unless it is the
    # "`" or "$" that closes code or math.
    if not has_sentence_ending(strip_markup(ending, {}) + ending[-1:].strip("`$")):
        return True
    return bool(FORWARD_REFERENCE_PATTERN.search(sentences[-1]))


def starts_with_lead_in(source: str) -> bool:
    """Return whether a paragraph starts with a run-in heading, in bold or on a line of its own."""
    first_line, _, rest = source.partition("\n")
    has_hard_break = first_line.endswith(("  ", "\\"))
    is_deliberate_break = len(first_line) < MIN_WRAP_WIDTH or has_hard_break
    if is_deliberate_break and rest.lstrip()[:1].isupper() and not has_sentence_ending(first_line):
        return True
    return bool(BOLD_LEAD_IN_PATTERN.match(source))
