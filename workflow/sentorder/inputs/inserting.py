"""A text with one more unit, written as its neighbours are."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from sentorder.inputs.editing import Edit, edited, moves
from sentorder.inputs.markdown.passages import CHECK_BOX
from sentorder.inputs.passages import Contents, Passage, Span
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SENTENCES
from sentorder.text.sentences import LINE_END, is_finished

log = logging.getLogger(__name__)


def with_unit(contents: Contents, positions: Sequence[int], new: str) -> str:
    """Each document gets the unit at its position. A draft's one position counts all its units."""
    text, lines = contents.text, LINE_END.split(new.strip())
    line_end = found[0] if (found := LINE_END.search(text)) else "\n"
    if not contents.is_draft:
        in_line = " <eos> " if "<eos>" in text else " "
        gap = line_end if contents.layout == "sentences" else in_line
        placed = zip(contents.passages, positions, strict=True)
        return edited(text, [beside(p, at, " ".join(lines), gap) for p, at in placed if p.spans])
    passage, position = passage_at(contents.passages, positions[0])
    if passage.units == "items":
        return with_item(text, passage, position, lines, line_end)
    joint, gap = (" ", " ") if passage.units == "sentences" else (line_end, line_end * 2)
    return edited(text, [beside(passage, position, joint.join(lines), gap)])


def passage_at(passages: list[Passage], position: int) -> tuple[Passage, int]:
    """Between two passages, the earlier gets the unit, unless it leads into what follows."""
    for passage in passages:
        size = len(passage.spans)
        if position <= size - passage.last_stays or passage is passages[-1]:
            break
        position -= size
    return passage, min(max(position, passage.first_stays), size - passage.last_stays)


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


def as_one(draft: Contents) -> Passage:
    """A draft gets a new unit once, among all its units."""
    if not (units := [unit for passage in draft.passages for unit in passage.sentences]):
        raise InputError(f"{draft.file} has no such units to insert among. Try other --units.")
    if len(units) >= MAX_SENTENCES:
        raise InputError(
            f"{draft.file} has {len(units):,} units in all, and with the new one the limit is "
            f"{MAX_SENTENCES}. Give only the section that it belongs in."
        )
    return Passage("1", str(draft.file), units)


def as_written(text: str, contents: Contents) -> str:
    """A new item takes its list's own marker."""
    units = contents.passages[0].units
    if contents.is_draft and units == "sentences" and not is_finished(text.strip()):
        log.warning("Warning: the new sentence ends in no stop, so it runs into the next.")
    return re.sub(r"^\s*(?:[-+*]|\d+[.)]) +", "", text) if units == "items" else text
