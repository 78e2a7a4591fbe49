"""A draft with one more unit."""

import re

from sentorder.corpora.drafts.draft import LINE_END, Draft, Passage
from sentorder.corpora.drafts.reading import CHECK_BOX, read_draft


def with_unit(draft: Draft, passage: Passage, position: int, new: str) -> str:
    """`position` is the index that the new unit takes in the passage."""
    lines = LINE_END.split(new.strip())
    if draft.kind == "items":
        return with_item(draft, passage, position, lines)
    gap = " " if draft.kind == "sentences" else draft.line_end * 2
    text = (" " if draft.kind == "sentences" else draft.line_end).join(lines)
    if position:
        end = passage.units[position - 1].end
        return draft.edited([(end, end, gap + text)])
    start = passage.units[0].start
    return draft.edited([(start, start, text + gap)])


def with_item(draft: Draft, passage: Passage, position: int, lines: list[str]) -> str:
    """Add it last and then move it, which leaves the numbers in order."""
    *others, last = passage.units
    first, marker = (draft.text[u.start - u.indent : u.start] for u in (passage.units[0], last))
    if CHECK_BOX.match(draft.text, last.start) and not CHECK_BOX.match(lines[0]):
        lines[0] = f"[ ] {lines[0]}"
    step = int(marker != first or not others)  # a list may give every item the same number
    marker = re.sub(r"\d+", lambda number: str(int(number[0]) + step), marker)
    gap = draft.text[others[-1].end : last.start - last.indent] if others else ""
    gap = draft.line_end * (2 if len(LINE_END.findall(gap)) > 1 else 1)
    item = gap + marker + (draft.line_end + " " * len(marker)).join(lines)
    longer = read_draft(draft.edited([(last.end, last.end, item)]), "items", "the text")
    grown = next(p for p in longer.passages if p.units[0].start == passage.units[0].start)
    order = list(range(len(grown.units)))
    order.insert(position, order.pop())
    return longer.edited(list(longer.edits(grown, order)))
