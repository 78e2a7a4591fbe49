"""Which entry of a user's file of scores or predictions belongs to which document of a split."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sentorder.corpora.documents import LISTING, Document, letters, read_documents
from sentorder.support.errors import InputError
from sentorder.text.labels import as_read

NO_TEXT = "(no text)"  # opens each sentence of a document that is known by its scores alone

log = logging.getLogger(__name__)


@dataclass
class Entry:
    place: str
    id: str  # empty if the file gives none
    size: int
    sentences: list[str] | None


Given = TypeVar("Given", bound=Entry)


def listing(splits: Path, split: str) -> list[tuple[str, int]]:
    """Return each document's id and length, in the order of the corpus's own file if it has one."""
    return LISTING.read_json(splits / "listing.json")[split] or [
        (d.id, len(d.sentences)) for d in read_documents(splits / f"{split}.parquet")
    ]


def matched(
    entries: Sequence[Given], file: object, splits: Path, split: str
) -> list[tuple[Document, Given]]:
    """Match by sentences, else by id, else by place. Entries that the split lacks are left out."""
    documents = read_documents(splits / f"{split}.parquet")
    if not documents:
        raise InputError(f"{file} is for the {split} split, and its corpus has none. Add one.")
    by_text, by_id = with_same_text(entries, documents), with_same_id(entries, documents)
    found = by_text if len(by_text) >= len(by_id) else by_id
    if len(found) < len(documents) and (not by_id or ids_only_count(entries)):
        stored = [(d.id, len(d.sentences)) for d in documents]
        found = in_same_place(entries, file, listing(splits, split), stored) or found
    for document in documents:
        if document.id not in found:
            raise InputError(
                f"{file} has nothing for the {split} document '{document.id}' (it has "
                f"{len(entries):,} documents, and the split {len(documents):,}). Give each "
                f"document of {split}.parquet, with its `id` or its `sentences`."
            )
        check_size(found[document.id], document)
        check_words(found[document.id], document)
    return [(document, found[document.id]) for document in documents]


def with_same_text(entries: Sequence[Given], documents: list[Document]) -> dict[str, Given]:
    copies = defaultdict(list)
    for entry in reversed(entries):
        copies[bag(entry.sentences)].append(entry)
    found = {}
    for document in documents:
        if same := copies[bag(document.sentences)]:
            namesakes = [i for i, entry in enumerate(same) if entry.id == document.id]
            found[document.id] = same.pop(namesakes[0] if namesakes else -1)
    return found


def ids_only_count(entries: Sequence[Entry]) -> bool:
    return [entry.id for entry in entries] == list(map(str, range(len(entries))))


def wording(sentences: Sequence[str] | None) -> list[str]:
    """Return what copies of these sentences share, whatever their labels, case and punctuation."""
    return list(map(letters, as_read(sentences or ())))


def bag(sentences: Sequence[str] | None) -> tuple[str, ...]:
    return tuple(sorted(wording(sentences)))


def with_same_id(entries: Sequence[Given], documents: list[Document]) -> dict[str, Given]:
    wanted, found = {document.id for document in documents}, {}
    for entry in (entry for entry in entries if entry.id in wanted):
        if entry.id in found:
            raise InputError(f"{entry.place}: the id '{entry.id}' is used twice. Remove one.")
        found[entry.id] = entry
    return found


def in_same_place(
    entries: Sequence[Given], file: object, *orders: list[tuple[str, int]]
) -> dict[str, Given]:
    """Take the first order whose lengths all fit, or else any that has as many documents."""
    sizes = [entry.size for entry in entries]
    possible = [order for order in orders if len(order) == len(entries)]
    if not possible:
        return {}
    order = max(possible, key=lambda o: sum(a == b for (_, a), b in zip(o, sizes, strict=True)))
    log.info("%s is matched by place: its first document is '%s'.", file, order[0][0])
    return {name: entry for (name, _), entry in zip(order, entries, strict=True)}


def check_words(entry: Entry, document: Document) -> None:
    """Another tokeniser changes some words, and another document most of them."""
    if not entry.sentences or document.sentences[0].startswith(NO_TEXT):
        return
    texts = (" ".join(each.sentences or ()).casefold() for each in (entry, document))
    ours, theirs = (set(re.findall(r"\w+", text)) for text in texts)
    if 2 * len(ours & theirs) < min(len(ours), len(theirs)):
        raise InputError(
            f"{entry.place}: its sentences are not those of the document '{document.id}'. "
            "Give the same documents, each with its `id`."
        )


def check_size(entry: Entry, document: Document) -> None:
    if entry.size != len(document.sentences):
        raise InputError(
            f"{entry.place}: there are {entry.size} sentences, and the document '{document.id}' "
            f"has {len(document.sentences)}. Give the same documents, each with its `id`."
        )
