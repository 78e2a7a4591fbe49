"""The model that a command loads, and the text that the ready one cannot read."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from sentorder.errors import InputError
from sentorder.scoring.ready import READY_NAME

if TYPE_CHECKING:
    from sentorder.inputs.passages import Contents, Passage
    from sentorder.orderer import Orderer

UNITS_SAMPLED = 200

log = logging.getLogger(__name__)


def load_orderer(
    model: str | None, device: str, rerank: bool | None, language_model: str | None
) -> "Orderer":
    from sentorder.orderer import Orderer

    wanted = reranking(rerank, language_model)
    return Orderer.load(model or READY_NAME, device=device, rerank=wanted)


def reranking(is_wanted: bool | None, language_model: str | None) -> bool | str | None:
    """Return `Orderer.load`'s `rerank`."""
    if language_model and is_wanted is False:
        raise InputError("--language-model asks for what --no-rerank forbids. Drop one.")
    return language_model or is_wanted


def require_mostly_english(passages: "Iterable[Passage]", name: object) -> None:
    from sentorder.text.english import require_english

    units = (unit for passage in passages for unit in passage.sentences)
    require_english(list(islice(units, UNITS_SAMPLED)), name)


def english_part(contents: "Contents") -> "Contents":
    """An English draft may quote a passage in another language, which is then left alone."""
    from sentorder.text.english import other_language, require_english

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
