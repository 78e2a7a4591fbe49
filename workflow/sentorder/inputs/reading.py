"""The one way from a file to its units: bytes, text, kind, passages. See docs/your-text.md."""

import logging
from dataclasses import replace

from sentorder.inputs.exercises import are_exercises, joined, parts_of
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import LAYOUTS, Layout, blocks, guess_layout
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.markdown.passages import markdown_contents
from sentorder.inputs.pages import refuse_page_breaks
from sentorder.inputs.passages import FileContents, context_of
from sentorder.inputs.plain import plain_passages
from sentorder.inputs.records import table_passages
from sentorder.support.errors import InputError
from sentorder.text.endings import is_finished

log = logging.getLogger(__name__)


def read(file: UserFile, with_steps: bool = False) -> FileContents:
    """`with_steps` adds Markdown's numbered lists and runs of lone sentences to its paragraphs."""
    layout, units = file.reading.layout, file.reading.units
    if file.is_empty:
        raise InputError(f"{file} is empty. Give a file with text in it.")
    if units and (layout or file.is_table):
        raise InputError("--units is for Markdown or prose. Drop it, or --layout or --format.")
    if file.is_table:
        passages = table_passages(file)
        if not any(passage.sentences for passage in passages):
            raise InputError(f"{file} is empty: it has no row with text. Add some.")
        return FileContents(file, passages)
    if layout:
        return FileContents(file, plain_passages(file, layout), layout)
    if units or file.kind == "markdown":
        page = page_of(file)
        if units or not page.is_bare_lines(file.reading.language):
            if not units and is_exam(page, file):
                return replace(guessed_contents(file), is_draft=True)
            refuse_page_breaks(file.text, file)
            return markdown_contents(file, page, with_steps)
    return guessed_contents(file)


def is_exam(page: Page, file: UserFile) -> bool:
    """Say whether Markdown holds only exam questions, which are then read as plain text is."""
    if not page.has_only_text:
        return False
    blocks_of_file = joined(list(blocks(file.text)), "paragraphs")
    found = [parts_of(block, "paragraphs") for block in blocks_of_file]
    # Markdown's own numbered lists are read as such, unless options refer to their numbers.
    has_signs = any(parts.below or parts.has_letters for parts in found if parts.starts)
    return has_signs and are_exercises(found)


def page_of(file: UserFile) -> Page:
    # Outside Markdown, an indented paragraph is no code.
    has_code = file.kind == "markdown" or file.reading.units == "items"
    return Page(file.decoded.text, has_code)


def guessed_contents(file: UserFile) -> FileContents:
    layout = settled_layout(file)
    passages = plain_passages(file, layout)
    if layout != "sentences" or not file.is_worked_on:
        log.info("Reading %s as layout '%s': %s.", file, layout, LAYOUTS[layout])
    if titled := next((passage for passage in passages if passage.heading), None):
        log.info(
            "In %s, '%s' is a title, and stays on top. With --layout %s, it is a sentence.",
            *(file, titled.heading[0][:40], layout),
        )
    heading = before = ""
    for passage in passages:
        if passage.heading or layout != "paragraphs":  # only in a draft do passages run on
            heading, before = " ".join(passage.heading[:1]).lstrip("# "), ""
        passage.section = heading
        passage.context = context_of(heading, before)
        before = " ".join(passage.sentences[-3:])
    for passage in passages if layout == "paragraphs" else ():
        *others, last = passage.sentences or [""]
        leads_on = not is_finished(last) and any(map(is_finished, others))
        passage.last_stays = leads_on and not passage.is_labelled
    return FileContents(file, passages, layout, is_draft=layout == "paragraphs")


def settled_layout(file: UserFile) -> Layout:
    layout, is_sure = guess_layout(file.text, file.reading.language)
    if not is_sure and file.is_worked_on:
        raise InputError(
            f"{file}: most lines hold several sentences. Pass --layout sentences to move whole "
            f"lines, or --layout {layout} for {LAYOUTS[layout]}."
        )
    return layout
