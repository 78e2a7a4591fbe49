"""Choose which passages of a Markdown file to read, and give each its id and context."""

import logging
import re
from collections import deque
from collections.abc import Iterator
from itertools import pairwise

from sentorder.inputs.file import Units, UserFile
from sentorder.inputs.layouts import has_several_sentences
from sentorder.inputs.markdown.blocks import item_passages, paragraph_passages
from sentorder.inputs.markdown.inline import tokens_to_text
from sentorder.inputs.markdown.page import Page, line_range
from sentorder.inputs.markdown.sentences import sentence_passages
from sentorder.inputs.passages import FileContents, Passage, format_context

# A context whose first line is a heading such as "References" or "Further reading:".
REFERENCES_PATTERN = re.compile(
    r"(?i)(references|bibliography|works cited|further reading):?(\n|$)"
)
# The end of a sentence in source text: a word, final punctuation, and a space, a tag or the end.
SENTENCE_END_PATTERN = re.compile(r"\w\w[.?!](?:[\s<]|$)")
MIN_ONE_SENTENCE_PARAGRAPHS = 3  # for a section to be read as a sequence of steps

log = logging.getLogger(__name__)


def markdown_contents(file: UserFile, page: Page, with_steps: bool = False) -> FileContents:
    """Return the passages of a Markdown file, in the order in which they start.

    `with_steps` selects what `check` reads. It leaves out lists of references and, unless `--units`
    is given, adds numbered lists and sections that have one sentence per paragraph.
    """
    passages = select_passages(page, file, with_steps)
    passages.sort(key=lambda passage: passage.spans[0].start)
    contexts = find_contexts(page, passages)
    for number, (passage, context) in enumerate(zip(passages, contexts, strict=True), 1):
        heading, paragraph = context
        passage.id = str(number)
        passage.section = heading
        passage.context = format_context(heading, paragraph)
    total_count = len(passages)
    if with_steps:
        # The parts of a citation are not sentences.
        passages = [
            passage for passage in passages if not REFERENCES_PATTERN.match(passage.context)
        ]
    return FileContents(
        file,
        passages,
        is_draft=True,
        page=page,
        fixed_sentence_count=count_fixed_sentences(page),
        reference_passage_count=total_count - len(passages),
    )


def select_passages(page: Page, file: UserFile, with_steps: bool) -> list[Passage]:
    """Return the passages for `--units`, or else for the first kind of unit that can be reordered.

    Sentences are tried first, then list items, then paragraphs. With `with_steps`, the passages of
    sentences are joined by numbered lists and by sections with one sentence per paragraph.
    """
    if file.read_options.units:
        return find_passages(page, file, file.read_options.units)
    passages = find_passages(page, file, "sentences")
    if with_steps:
        passages += [items for items in item_passages(page, file) if is_numbered_list(page, items)]
        passages += [
            section
            for section in paragraph_passages(page, file)
            if has_sentence_per_paragraph(section, file.read_options.language)
        ]
    if any(passage.can_move for passage in passages):
        return passages
    for units in ("items", "paragraphs"):
        alternatives = find_passages(page, file, units)
        if any(passage.can_move for passage in alternatives):
            log.info("Reading %s by %s, since no paragraph has two sentences.", file, units)
            return alternatives
    return passages


def find_passages(page: Page, file: UserFile, units: Units) -> list[Passage]:
    """Return a page's passages for one kind of unit."""
    if units == "sentences":
        return list(sentence_passages(page, file))
    if units == "paragraphs":
        return list(paragraph_passages(page, file))
    return list(item_passages(page, file))


def is_numbered_list(page: Page, items: Passage) -> bool:
    """Return whether a passage of list items has numbers rather than bullets."""
    first_line = page.lines[items.spans[0].line - 1]
    return first_line.lstrip()[0].isdigit()


def has_sentence_per_paragraph(section: Passage, language: str) -> bool:
    """Return whether most paragraphs of a section, and at least a few, are single sentences."""
    count = sum(not has_several_sentences(text, language) for text in section.sentences)
    return count >= MIN_ONE_SENTENCE_PARAGRAPHS and 2 * count > len(section.sentences)


def find_contexts(page: Page, passages: list[Passage]) -> Iterator[tuple[str, str]]:
    """Yield each passage's heading, and the last paragraph between that heading and the passage.

    Either may be empty. The passages must be sorted by position.
    """
    blocks = deque(pair for pair in pairwise(page.tokens) if pair[1].type == "inline")
    heading = ""
    paragraph = ""
    for passage in passages:
        while blocks and line_range(blocks[0][1]).stop < passage.spans[0].line:
            opening, inline = blocks.popleft()
            if opening.type == "heading_open":
                heading = tokens_to_text(inline.children or ())
                paragraph = ""
            elif opening.type == "paragraph_open" and not page.is_fixed(inline):
                paragraph = tokens_to_text(inline.children or ())
        yield heading, paragraph


def count_fixed_sentences(page: Page) -> int:
    """Estimate how many sentences are in fixed paragraphs and HTML blocks.

    Comments and text that the user switched off are not counted.
    """
    tokens = [inline for inline in page.iter_paragraphs() if page.is_fixed(inline)]
    tokens += [token for token in page.tokens if token.type == "html_block"]
    count = 0
    for token in tokens:
        is_switched_off = page.is_line_switched_off[line_range(token)[0]]
        if not is_switched_off and not token.content.lstrip().startswith("<!--"):
            count += len(SENTENCE_END_PATTERN.findall(token.content))
    return count
