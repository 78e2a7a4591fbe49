"""Check the language of a file's passages against the languages that a model was trained on."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from sentorder.inputs.passages import FileContents, Passage
from sentorder.text.languages import Languages, detect_unknown_language, require_language

MAX_SAMPLED_UNITS = 200

log = logging.getLogger(__name__)


def check_main_language(passages: Iterable[Passage], name: object, languages: Languages) -> None:
    """Refuse a file whose first units, taken together, are clearly in none of `languages`."""
    units = (unit for passage in passages for unit in passage.sentences)
    require_language(list(islice(units, MAX_SAMPLED_UNITS)), name, languages)


def drop_foreign_passages(contents: FileContents, languages: Languages) -> FileContents:
    """Drop, with a warning, the passages of a draft that are clearly in none of `languages`.

    Refuse a draft that is mostly in another language, and any other file with such a passage.
    """
    check_main_language(contents.passages, contents.file, languages)
    kept_passages = []
    for passage in contents.passages:
        if not contents.is_draft:
            require_language(passage.sentences, passage.place, languages)
        elif passage.can_move and (
            language := detect_unknown_language(passage.sentences, languages)
        ):
            log.warning(
                "Warning: %s: left as it is, since it reads as '%s'.", passage.place, language
            )
            continue
        kept_passages.append(passage)
    return replace(contents, passages=kept_passages)
