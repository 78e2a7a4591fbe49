"""A text with one more unit, written as its neighbours are."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from sentorder.inputs.editing import Edit, edited, moves
from sentorder.inputs.markdown.passages import CHECK_BOX
from sentorder.inputs.passages import FileContents, Passage, Span
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SENTENCES
from sentorder.text.endings import is_finished
from sentorder.text.markers import ANY_MARKER, marker_in
from sentorder.text.sentences import LINE_END

# What stands between two sentences of a line, such as " <eos> " or " </s> <s> ".
MARKED_GAP = re.compile(rf"(?i)(?<=[^\s>]) *(?:{ANY_MARKER.pattern} *)+(?=[^\s<])")

log = logging.getLogger(__name__)


def with_unit(contents: FileContents, places: Sequence[tuple[Passage, int]], new: str) -> str:
    """Put the unit in each passage, at its position there. A draft has only one such place."""
    text, lines = contents.text, LINE_END.split(new.strip())
    line_end = found[0] if (found := LINE_END.search(text)) else "\n"
    if not contents.is_draft:
        in_line = found[0] if (found := MARKED_GAP.search(text)) and marker_in(text) else " "
        gap = line_end if contents.layout == "sentences" else in_line
        return edited(text, [beside(p, at, " ".join(lines), gap) for p, at in places if p.spans])
    passage, position = places[0]
    if passage.is_labelled:
        first, second = passage.spans[:2]
        gap = text[first.end : second.start]
        return edited(text, [beside(passage, position, line_end.join(lines), gap)])
    if passage.units == "items":
        return with_item(text, passage, position, lines, line_end)
    joint, gap = (" ", " ") if passage.units == "sentences" else (line_end, line_end * 2)
    return edited(text, [beside(passage, position, joint.join(lines), gap)])


def beside(passage: Passage, position: int, unit: str, gap: str) -> Edit:
    if position:
        end = passage.spans[position - 1].end
        return end, end, gap + unit
    start = passage.spans[0].start
    return start, start, unit + gap


def with_item(text: str, passage: Passage, position: int, lines: list[str], line_end: str) -> str:
    """Add it last and then move it, which leaves the numbers in order."""
    *others, last = passage.spans
    first, marker = (text[s.start - s.indent : s.start] for s in (passage.spans[0], last))
    if CHECK_BOX.match(text, last.start) and not CHECK_BOX.match(lines[0]):
        lines[0] = f"[ ] {lines[0]}"
    step = int(marker != first or not others)  # a list may give every item the same number
    marker = re.sub(r"\d+", lambda number: str(int(number[0]) + step), marker)
    gap = text[others[-1].end : last.start - last.indent] if others else ""
    opening = line_end * (2 if len(LINE_END.findall(gap)) > 1 else 1) + marker
    item = (line_end + " " * len(marker)).join(lines)
    longer = edited(text, [(last.end, last.end, opening + item)])
    start = last.end + len(opening)
    spans = [*passage.spans, Span(start, start + len(item), last.line, len(marker))]
    order = list(range(len(passage.spans)))
    order.insert(position, len(order))
    return edited(longer, moves(longer, replace(passage, spans=spans), order))


def check_draft(draft: FileContents) -> None:
    """Refuse a draft that has no units to put a new one among, or too many."""
    count = sum(len(passage.sentences) for passage in draft.passages)
    if not count:
        raise InputError(f"{draft.file} has no such units to insert among. Try other --units.")
    if count >= MAX_SENTENCES:
        raise InputError(
            f"{draft.file} has {count:,} units in all, and with the new one the limit is "
            f"{MAX_SENTENCES}. Give only the section that it belongs in."
        )


def as_written(text: str, contents: FileContents) -> str:
    """A new item takes its list's own marker."""
    units = contents.passages[0].units
    if contents.is_draft and units == "sentences" and not is_finished(text.strip()):
        log.warning("Warning: the new sentence ends in no stop, so it runs into the next.")
    return re.sub(r"^\s*(?:[-+*]|\d+[.)]) +", "", text) if units == "items" else text
