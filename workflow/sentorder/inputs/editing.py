"""A text with its units' spans permuted, and every other character as it was."""

import difflib
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sentorder.inputs.file import UserFile
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.passages import FileContents, Passage
from sentorder.text.endings import is_finished
from sentorder.text.labels import labels_of
from sentorder.text.markers import ANY_MARKER

Edit = tuple[int, int, str]
ENDS_A_UNIT = re.compile(rf"(?i)[^\S\r\n]*(\r|\n|{ANY_MARKER.pattern}|\Z)")

log = logging.getLogger(__name__)


class Change(NamedTuple):
    passage: Passage
    edits: list[Edit]


def reordered(contents: FileContents, orders: Sequence[Sequence[int]]) -> str:
    """Put each passage in its order, unless that would change how the text is read."""
    text, changes, refused, done = contents.text, [], [], 0
    for passage, order in zip(contents.passages, orders, strict=True):
        # One that lies inside another that moves, as a paragraph in a step, waits for a next run.
        if (edits := list(moves(text, passage, order))) and passage.spans[0].start >= done:
            if contents.layout and not keeps_apart(text, passage, order):
                refused.append(passage)
                continue
            changes.append(Change(passage, edits))
            done = passage.spans[-1].end
    if contents.page:
        changes, broken = keeping_markup(contents.page, changes)
        refused += [change.passage for change in broken]
    for passage in refused:
        log.warning("Warning: %s: left as it is, since its markup would break.", passage.place)
    return changed(text, changes)


def keeping_markup(page: Page, changes: list[Change]) -> tuple[list[Change], list[Change]]:
    """Return the changes that leave a page's markup as it is, and the others.

    A change nearly always shows its harm in the blocks around it. Finding it there takes time in
    proportion to the page, where parsing the whole page for each would take its square.
    """
    if not changes:
        return [], []
    before = page.shape(page.text)

    def is_safe(some: list[Change]) -> bool:
        return page.shape(changed(page.text, some)) == before

    if is_safe(changes):
        return changes, []
    likely: list[Change] = []
    broken: list[Change] = []
    for change in changes:
        (likely if is_safe_nearby(page, change) else broken).append(change)
    safe, broken_from_afar = sifted(likely, is_safe)
    return safe, broken + broken_from_afar


def is_safe_nearby(page: Page, change: Change) -> bool:
    spans = change.passage.spans
    start, end = page.surroundings(spans[0].start, spans[-1].end)
    excerpt = page.text[start:end]
    edits = [(first - start, last - start, new) for first, last, new in change.edits]
    return page.shape(edited(excerpt, edits)) == page.shape(excerpt)


def sifted(
    changes: list[Change], is_safe: Callable[[list[Change]], bool]
) -> tuple[list[Change], list[Change]]:
    """Return the changes that are safe together, and the others, which are found by halving."""
    safe: list[Change] = []
    broken: list[Change] = []
    waiting = [changes] if changes else []
    while waiting:
        if is_safe(safe + (some := waiting.pop())):
            safe += some
        elif half := len(some) // 2:
            waiting += some[half:], some[:half]
        else:
            broken += some
    return safe, broken


def keeps_apart(text: str, passage: Passage, order: Sequence[int]) -> bool:
    """In plain text, a unit that only its line's edge marks off cannot move to the middle."""
    ends = [bool(ENDS_A_UNIT.match(text, span.end)) for span in passage.spans]
    starts, labels = [True, *ends[:-1]], labels_of(passage.sentences)
    return all(
        (ends[slot] or not ends[unit] or is_finished(passage.sentences[unit]))
        and (starts[slot] or not labels[unit] or all(labels))
        for slot, unit in enumerate(order)
    )


def moves(text: str, passage: Passage, order: Sequence[int]) -> Iterator[Edit]:
    """What stands between units stays, and so do an item's bullet and number."""
    for slot, unit in zip(passage.spans, (passage.spans[i] for i in order), strict=True):
        if unit != slot:
            moved = text[unit.start : unit.end]
            if unit.indent != slot.indent:
                indented = rf"(?<=[\r\n]) {{{unit.indent}}}(?=[^\r\n])"
                moved = re.sub(indented, " " * slot.indent, moved)
            yield slot.start, slot.end, moved


def changed(text: str, changes: list[Change]) -> str:
    return edited(text, (edit for change in changes for edit in change.edits))


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, new in sorted(edits):
        pieces += text[done:start], new
        done = end
    return "".join([*pieces, text[done:]])


def difference(file: UserFile, text: str) -> bytes:
    """Return a unified diff from the file to `text`."""
    old, new = file.content, file.encoded(text)
    if b"\0" in old:  # no patch can be in UTF-16
        old, new = file.decoded.text.encode(), text.encode()
    before, after = (re.findall(rb".*\n|.+", content) for content in (old, new))
    name = os.fsencode(str(file))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, name, name)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)
