"""What the ready model may be given of a file, since it knows only English."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from sentorder.inputs.passages import Contents, Passage
from sentorder.text.english import other_language, require_english

UNITS_SAMPLED = 200

log = logging.getLogger(__name__)


def require_mostly_english(passages: Iterable[Passage], name: object) -> None:
    units = (unit for passage in passages for unit in passage.sentences)
    require_english(list(islice(units, UNITS_SAMPLED)), name)


def english_part(contents: Contents) -> Contents:
    """An English draft may quote a passage in another language, which is then left alone."""
    require_mostly_english(contents.passages, contents.file)
    kept = []
    for passage in contents.passages:
        if not contents.is_draft:
            require_english(passage.sentences, passage.place)
        elif passage.can_move and other_language(passage.sentences):
            log.warning("Warning: %s: left as it is, since it is not English.", passage.place)
            continue
        kept.append(passage)
    return replace(contents, passages=kept)
