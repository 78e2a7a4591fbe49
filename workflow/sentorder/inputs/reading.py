"""Read any user's file as passages, choosing the reader by its kind. See docs/your-text.md."""

import logging
from dataclasses import replace

from sentorder.inputs.block_parts import divide_block
from sentorder.inputs.exercises import group_into_exercises, is_exercise_file
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import LAYOUT_DESCRIPTIONS, Layout, guess_layout, split_blocks
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.markdown.passages import markdown_contents
from sentorder.inputs.page_breaks import refuse_page_breaks
from sentorder.inputs.passages import FileContents, Passage, format_context
from sentorder.inputs.plain import read_plain_passages
from sentorder.inputs.records import read_table_passages
from sentorder.support.errors import InputError
from sentorder.text.endings import has_sentence_ending

log = logging.getLogger(__name__)


def read_user_file(file: UserFile, with_steps: bool = False) -> FileContents:
    """Return the passages of a table, a Markdown file or plain text.

    `with_steps` selects the passages of Markdown that `check` reads: see `markdown_contents`.
    """
    layout = file.read_options.layout
    units = file.read_options.units
    if file.is_empty:
        raise InputError(f"{file} is empty. Give a file with text in it.")
    if units and (layout or file.is_table):
        raise InputError("--units is for Markdown or prose. Drop it, or --layout or --format.")
    if file.is_table:
        passages = read_table_passages(file)
        if not any(passage.sentences for passage in passages):
            raise InputError(f"{file} is empty: it has no row with text. Add some.")
        return FileContents(file, passages)
    if layout:
        return FileContents(file, read_plain_passages(file, layout), layout)
    if not units and file.kind != "markdown":
        return read_with_guessed_layout(file)
    page = parse_markdown_page(file)
    if not units and page.is_sentence_per_line(file.read_options.language):
        return read_with_guessed_layout(file)
    if not units and is_exam(page, file):
        return replace(read_with_guessed_layout(file), is_draft=True)
    refuse_page_breaks(file.text, file)
    return markdown_contents(file, page, with_steps)


def is_exam(page: Page, file: UserFile) -> bool:
    """Return whether Markdown holds only exam questions, which are then read as plain text."""
    if not page.has_only_text:
        return False
    exercises = group_into_exercises(list(split_blocks(file.text)), "paragraphs")
    blocks = [divide_block(exercise, "paragraphs") for exercise in exercises]
    # A numbered list is read as a Markdown list, unless options or a question follow it.
    has_exam_question = any(
        parts.below or parts.has_letter_labels for parts in blocks if parts.unit_starts
    )
    return has_exam_question and is_exercise_file(blocks)


def parse_markdown_page(file: UserFile) -> Page:
    """Parse a file as Markdown, whatever its kind."""
    # In plain text, an indented paragraph is not a code block.
    has_code = file.kind == "markdown" or file.read_options.units == "items"
    return Page(file.decoded.text, has_code)


def read_with_guessed_layout(file: UserFile) -> FileContents:
    """Read plain text for which no `--layout` was given, and log what was assumed.

    The layout "paragraphs" makes it a draft, where a last sentence such as "Run this:" stays last.
    """
    layout = choose_layout(file)
    passages = read_plain_passages(file, layout)
    if layout != "sentences" or not file.units_will_move:
        log.info("Reading %s as layout '%s': %s.", file, layout, LAYOUT_DESCRIPTIONS[layout])
    first_title = next((passage.heading[0] for passage in passages if passage.heading), None)
    if first_title is not None:
        log.info(
            "In %s, '%s' is a title, and stays on top. With --layout %s, it is a sentence.",
            file,
            first_title[:40],
            layout,
        )
    is_draft = layout == "paragraphs"
    set_contexts(passages, is_draft)
    if is_draft:
        for passage in passages:
            passage.last_stays = ends_with_lead_in(passage) and not passage.is_labeled
    return FileContents(file, passages, layout, is_draft)


def set_contexts(passages: list[Passage], is_draft: bool) -> None:
    """Set each passage's `section` and `context`, in place, from its heading.

    In a draft, a heading also applies to the passages after it, and the context includes the end of
    the previous passage under that heading.
    """
    heading = ""
    previous_text = ""
    for passage in passages:
        if passage.heading or not is_draft:
            heading = passage.heading[0].lstrip("# ") if passage.heading else ""
            previous_text = ""
        passage.section = heading
        passage.context = format_context(heading, previous_text)
        previous_text = " ".join(passage.sentences[-3:])


def ends_with_lead_in(passage: Passage) -> bool:
    """Return whether punctuated prose ends in an unfinished sentence, such as "Run this:"."""
    if not passage.sentences:
        return False
    *earlier_sentences, last_sentence = passage.sentences
    return not has_sentence_ending(last_sentence) and any(
        map(has_sentence_ending, earlier_sentences)
    )


def choose_layout(file: UserFile) -> Layout:
    """Return the guessed layout, refusing an uncertain guess if the file's units will move."""
    layout, is_certain = guess_layout(file.text, file.read_options.language)
    if not is_certain and file.units_will_move:
        raise InputError(
            f"{file}: most lines hold several sentences. Pass --layout sentences to move whole "
            f"lines, or --layout {layout} for {LAYOUT_DESCRIPTIONS[layout]}."
        )
    return layout
