"""What a model may be given of a file, by the languages that it knows."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from sentorder.inputs.passages import FileContents, Passage
from sentorder.text.languages import Languages, other_language, require_language

UNITS_SAMPLED = 200

log = logging.getLogger(__name__)


def require_mostly_known(passages: Iterable[Passage], name: object, known: Languages) -> None:
    units = (unit for passage in passages for unit in passage.sentences)
    require_language(list(islice(units, UNITS_SAMPLED)), name, known)


def known_part(contents: FileContents, known: Languages) -> FileContents:
    """Leave out a draft's passages in another language, and refuse any other text in one."""
    require_mostly_known(contents.passages, contents.file, known)
    kept = []
    for passage in contents.passages:
        if not contents.is_draft:
            require_language(passage.sentences, passage.place, known)
        elif passage.can_move and (language := other_language(passage.sentences, known)):
            log.warning(
                "Warning: %s: left as it is, since it reads as '%s'.", passage.place, language
            )
            continue
        kept.append(passage)
    return replace(contents, passages=kept)
