"""Reorder the units of a text by permuting their spans, leaving every other character as it is."""

import difflib
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sentorder.inputs.file import UserFile
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.passages import FileContents, Passage
from sentorder.text.endings import has_sentence_ending
from sentorder.text.labels import find_labels
from sentorder.text.markers import MARKER_PATTERN

# (start, end, replacement): put the replacement in place of text[start:end].
Edit = tuple[int, int, str]
# What explicitly ends a unit, after any spaces: a line break, a marker such as <eos>, or the end
# of the text.
UNIT_BOUNDARY_PATTERN = re.compile(rf"(?i)[^\S\r\n]*(\r|\n|{MARKER_PATTERN.pattern}|\Z)")

log = logging.getLogger(__name__)


class Change(NamedTuple):
    """The edits that reorder one passage."""

    passage: Passage
    edits: list[Edit]


def reorder_text(contents: FileContents, orders: Sequence[Sequence[int]]) -> str:
    """Return the file's text with each passage put in its order.

    `orders[p][i]` is the index of the unit that goes to position i of passage p. A passage is left
    as it is, with a warning, if reordering it would change how the text is parsed. A passage that
    lies inside another one that moves is also left as it is, with no warning.
    """
    text = contents.text
    changes = []
    refused_passages = []
    last_change_end = 0
    for passage, order in zip(contents.passages, orders, strict=True):
        edits = list(reordering_edits(text, passage, order))
        # A passage inside another that moves, such as a paragraph in a list item, is left for the
        # next run.
        if not edits or passage.spans[0].start < last_change_end:
            continue
        if contents.layout and not keeps_unit_boundaries(text, passage, order):
            refused_passages.append(passage)
            continue
        changes.append(Change(passage, edits))
        last_change_end = passage.spans[-1].end
    if contents.page:
        changes, unsafe_changes = partition_by_markup_safety(contents.page, changes)
        refused_passages += [change.passage for change in unsafe_changes]
    for passage in refused_passages:
        log.warning("Warning: %s: left as it is, since its markup would break.", passage.place)
    return apply_changes(text, changes)


def partition_by_markup_safety(
    page: Page, changes: list[Change]
) -> tuple[list[Change], list[Change]]:
    """Return the changes that preserve a page's markup, and those that break it.

    Broken markup nearly always shows in the blocks around a change, so those are checked first.
    That takes time linear in the page's length, whereas parsing the whole page for each change
    would take quadratic time.
    """
    if not changes:
        return [], []
    original_signature = page.markup_signature(page.text)

    def is_safe(subset: list[Change]) -> bool:
        return page.markup_signature(apply_changes(page.text, subset)) == original_signature

    if is_safe(changes):
        return changes, []
    locally_safe = []
    locally_unsafe = []
    for change in changes:
        if is_locally_safe(page, change):
            locally_safe.append(change)
        else:
            locally_unsafe.append(change)
    safe, globally_unsafe = partition_by_bisection(locally_safe, is_safe)
    return safe, locally_unsafe + globally_unsafe


def is_locally_safe(page: Page, change: Change) -> bool:
    """Return whether a change preserves the markup of its own blocks and of their neighbors."""
    spans = change.passage.spans
    start, end = page.surrounding_range(spans[0].start, spans[-1].end)
    excerpt = page.text[start:end]
    edits = [
        (edit_start - start, edit_end - start, replacement)
        for edit_start, edit_end, replacement in change.edits
    ]
    return page.markup_signature(apply_edits(excerpt, edits)) == page.markup_signature(excerpt)


def partition_by_bisection(
    changes: list[Change], is_safe: Callable[[list[Change]], bool]
) -> tuple[list[Change], list[Change]]:
    """Return the changes that are safe together, and the others, halving each unsafe batch."""
    safe: list[Change] = []
    unsafe: list[Change] = []
    batches = [changes] if changes else []
    while batches:
        batch = batches.pop()
        if is_safe(safe + batch):
            safe += batch
        elif len(batch) > 1:
            half = len(batch) // 2
            batches += [batch[half:], batch[:half]]
        else:
            unsafe += batch
    return safe, unsafe


def keeps_unit_boundaries(text: str, passage: Passage, order: Sequence[int]) -> bool:
    """Return whether the units of plain text would still be told apart after reordering.

    A unit that is ended only by a line break or a marker cannot move to the middle of a line.
    Neither can a labeled unit, unless every unit has a label.
    """
    ends_at_boundary = [bool(UNIT_BOUNDARY_PATTERN.match(text, span.end)) for span in passage.spans]
    starts_at_boundary = [True, *ends_at_boundary[:-1]]
    labels = find_labels(passage.sentences)
    for position, unit in enumerate(order):
        loses_boundary = ends_at_boundary[unit] and not ends_at_boundary[position]
        if loses_boundary and not has_sentence_ending(passage.sentences[unit]):
            return False
        if labels[unit] and not starts_at_boundary[position] and not all(labels):
            return False
    return True


def reordering_edits(text: str, passage: Passage, order: Sequence[int]) -> Iterator[Edit]:
    """Yield the edits that put a passage in an order.

    The text between units stays in place, and so does a list item's bullet or number.
    """
    for target, unit in zip(passage.spans, order, strict=True):
        source = passage.spans[unit]
        if source == target:
            continue
        unit_text = text[source.start : source.end]
        if source.indent != target.indent:
            # The old indent at the start of each later line that is not empty. It must change
            # when, for example, item "9." becomes item "10.".
            indent_pattern = rf"(?<=[\r\n]) {{{source.indent}}}(?=[^\r\n])"
            unit_text = re.sub(indent_pattern, " " * target.indent, unit_text)
        yield target.start, target.end, unit_text


def apply_changes(text: str, changes: list[Change]) -> str:
    """Return the text with the edits of all the changes applied."""
    return apply_edits(text, (edit for change in changes for edit in change.edits))


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. All their offsets refer to the original text."""
    pieces = []
    copied_until = 0
    for start, end, replacement in sorted(edits):
        pieces += [text[copied_until:start], replacement]
        copied_until = end
    return "".join([*pieces, text[copied_until:]])


def make_unified_diff(file: UserFile, text: str) -> bytes:
    """Return a unified diff from the file to `text`, in the file's encoding if possible."""
    old_content = file.content
    new_content = file.encode_text(text)
    if b"\0" in old_content:  # a patch cannot be in UTF-16, so use UTF-8
        old_content = file.decoded.text.encode()
        new_content = text.encode()
    line_pattern = rb".*\n|.+"  # a line with its newline, or a last line that has none
    old_lines = re.findall(line_pattern, old_content)
    new_lines = re.findall(line_pattern, new_content)
    name = os.fsencode(str(file))
    diff = difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, name, name)
    no_newline_note = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + no_newline_note for line in diff)
