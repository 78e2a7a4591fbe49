"""Insert a new unit into a text, formatted like its neighbors."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from sentorder.inputs.editing import Edit, apply_edits, reordering_edits
from sentorder.inputs.markdown.blocks import CHECK_BOX_PATTERN
from sentorder.inputs.passages import FileContents, Passage, Span
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SENTENCES
from sentorder.text.endings import has_sentence_ending
from sentorder.text.markers import MARKER_PATTERN, find_marker
from sentorder.text.sentences import LINE_END_PATTERN

# The markers and spaces between two sentences on one line, such as " <eos> " or " </s> <s> ".
MARKER_SEPARATOR_PATTERN = re.compile(
    rf"(?i)(?<=[^\s>]) *(?:{MARKER_PATTERN.pattern} *)+(?=[^\s<])"
)
# A bullet or number at the start of a text, such as "- " or "2. ".
LEADING_LIST_MARKER_PATTERN = re.compile(r"^\s*(?:[-+*]|\d+[.)]) +")

log = logging.getLogger(__name__)


def insert_unit(contents: FileContents, targets: Sequence[tuple[Passage, int]], unit: str) -> str:
    """Return the file's text with `unit` inserted at each (passage, position) of `targets`.

    The position is the number of units that come before the new one. In a draft, only the first
    target is used. In other files, the unit is joined into one line, and a target whose passage has
    no spans (no location in the text) is skipped without a warning.
    """
    text = contents.text
    lines = LINE_END_PATTERN.split(unit.strip())
    first_line_end = LINE_END_PATTERN.search(text)
    line_end = first_line_end[0] if first_line_end else "\n"
    if not contents.is_draft:
        separator = line_end if contents.layout == "sentences" else find_sentence_separator(text)
        edits = [
            insertion_edit(passage, position, " ".join(lines), separator)
            for passage, position in targets
            if passage.spans
        ]
        return apply_edits(text, edits)
    passage, position = targets[0]
    if passage.is_labeled:
        first, second = passage.spans[:2]
        unit_text = line_end.join(lines)
        separator = text[first.end : second.start]
    elif passage.units == "items":
        return insert_list_item(text, passage, position, lines, line_end)
    elif passage.units == "sentences":
        unit_text = " ".join(lines)
        separator = " "
    else:
        unit_text = line_end.join(lines)
        separator = line_end * 2
    return apply_edits(text, [insertion_edit(passage, position, unit_text, separator)])


def find_sentence_separator(text: str) -> str:
    """Return the string to put between two sentences on the same line of `text`.

    If the text separates its sentences with markers, this is the first such separator with its
    spaces, such as " <eos> ". Otherwise it is one space.
    """
    separator = MARKER_SEPARATOR_PATTERN.search(text)
    return separator[0] if separator and find_marker(text) else " "


def insertion_edit(passage: Passage, position: int, unit: str, separator: str) -> Edit:
    """Return the edit that inserts a unit and its separator after `position` units."""
    if position:
        end = passage.spans[position - 1].end
        return end, end, separator + unit
    start = passage.spans[0].start
    return start, start, unit + separator


def insert_list_item(
    text: str, passage: Passage, position: int, lines: list[str], line_end: str
) -> str:
    """Return `text` with a new list item, made of `lines`, after `position` items of `passage`.

    The item is appended and then moved, which keeps the list's numbers in order. If the last item
    has a check box and the new one has none, "[ ] " is prepended to `lines[0]`, in place.
    """
    last = passage.spans[-1]
    if CHECK_BOX_PATTERN.match(text, last.start) and not CHECK_BOX_PATTERN.match(lines[0]):
        lines[0] = f"[ ] {lines[0]}"
    marker = next_list_marker(text, passage.spans)
    line_breaks = line_end * 2 if is_loose_list(text, passage.spans) else line_end
    prefix = line_breaks + marker
    item = (line_end + " " * len(marker)).join(lines)
    extended_text = apply_edits(text, [(last.end, last.end, prefix + item)])
    start = last.end + len(prefix)
    item_span = Span(start, start + len(item), last.line, len(marker))
    extended_passage = replace(passage, spans=[*passage.spans, item_span])
    order = list(range(len(passage.spans)))
    order.insert(position, len(order))
    return apply_edits(extended_text, reordering_edits(extended_text, extended_passage, order))


def next_list_marker(text: str, items: list[Span]) -> str:
    """Return the bullet or number, with its spaces, for an item that is appended to a list."""
    first_marker = text[items[0].start - items[0].indent : items[0].start]
    last_marker = text[items[-1].start - items[-1].indent : items[-1].start]
    # A list may give every item the same number.
    step = 0 if len(items) > 1 and last_marker == first_marker else 1
    return re.sub(r"\d+", lambda number: str(int(number[0]) + step), last_marker)


def is_loose_list(text: str, items: list[Span]) -> bool:
    """Return whether a blank line separates the last two items of a list."""
    if len(items) < 2:
        return False
    gap = text[items[-2].end : items[-1].start - items[-1].indent]
    return len(LINE_END_PATTERN.findall(gap)) > 1


def check_draft(draft: FileContents) -> None:
    """Refuse a draft that has no units to insert among, or too many."""
    count = sum(len(passage.sentences) for passage in draft.passages)
    if not count:
        raise InputError(f"{draft.file} has no such units to insert among. Try other --units.")
    if count >= MAX_SENTENCES:
        raise InputError(
            f"{draft.file} has {count:,} units in all, and with the new one the limit is "
            f"{MAX_SENTENCES}. Give only the section that it belongs in."
        )


def prepare_new_unit(text: str, contents: FileContents) -> str:
    """Return the text to insert. A list item loses its marker, since it will take the list's.

    Warn if a sentence that goes into a draft has no final punctuation.
    """
    units = contents.passages[0].units
    if contents.is_draft and units == "sentences" and not has_sentence_ending(text.strip()):
        log.warning("Warning: the new sentence has no final punctuation, so it runs into the next.")
    return LEADING_LIST_MARKER_PATTERN.sub("", text) if units == "items" else text
