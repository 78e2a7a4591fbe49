"""Match the entries in a user's file of scores or predictions to the documents of a split."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sentorder.corpora.documents import LISTING_FORMAT, Document, read_documents
from sentorder.support.errors import InputError
from sentorder.text.fingerprint import text_fingerprint
from sentorder.text.labels import normalize_units

# The start of each placeholder sentence in a document for which only scores are available.
NO_TEXT_PREFIX = "(no text)"

log = logging.getLogger(__name__)


@dataclass
class Entry:
    """What a user's file says about one document, as far as matching needs it."""

    place: str  # where the entry is in the file, for error messages
    id: str  # empty if the file gives none
    size: int  # the number of sentences
    sentences: list[str] | None  # None if the file gives none


EntryT = TypeVar("EntryT", bound=Entry)


def read_listing(splits: Path, split: str) -> list[tuple[str, int]]:
    """Return the id and length of each document of a split, in the order of the original corpus.

    If the corpus did not come with this split, the order is that of the split's Parquet file.
    """
    listing = LISTING_FORMAT.read_json(splits / "listing.json")[split]
    if listing:
        return listing
    documents = read_documents(splits / f"{split}.parquet")
    return [(document.id, len(document.sentences)) for document in documents]


def match_entries(
    entries: Sequence[EntryT], file: object, splits: Path, split: str
) -> list[tuple[Document, EntryT]]:
    """Pair each document of a split with its entry, in the split's order. Ignore other entries.

    Entries are matched by their sentences or by their ids, whichever matches more documents. If
    some documents remain, and the ids match nothing or are just row numbers, entries are matched
    by position. `InputError` is raised if a document has no entry, or one with other words or
    another number of sentences. `file` names the user's file in messages.
    """
    documents = read_documents(splits / f"{split}.parquet")
    if not documents:
        raise InputError(
            f"{file} is for the {split} split, but the corpus has no such split. Add one."
        )
    by_text = match_by_text(entries, documents)
    by_id = match_by_id(entries, documents)
    matches = by_text if len(by_text) >= len(by_id) else by_id
    if len(matches) < len(documents) and (not by_id or ids_are_row_numbers(entries)):
        stored_listing = [(document.id, len(document.sentences)) for document in documents]
        by_position = match_by_position(entries, file, read_listing(splits, split), stored_listing)
        if by_position:
            matches = by_position
    for document in documents:
        if document.id not in matches:
            raise InputError(
                f"{file} has nothing for the {split} document '{document.id}' (it has "
                f"{len(entries):,} documents, and the split has {len(documents):,}). Give each "
                f"document of {split}.parquet, with its `id` or its `sentences`."
            )
        check_sentence_count(matches[document.id], document)
        check_word_overlap(matches[document.id], document)
    return [(document, matches[document.id]) for document in documents]


def match_by_text(entries: Sequence[EntryT], documents: list[Document]) -> dict[str, EntryT]:
    """Return, by document id, the entry that has the same sentences in any order.

    Each entry is used once. Among duplicates, one with the document's id is preferred, and
    otherwise the earliest in the file.
    """
    entries_by_text = defaultdict(list)
    for entry in reversed(entries):  # so that the earliest entry is popped first
        entries_by_text[unordered_fingerprint(entry.sentences)].append(entry)
    matches = {}
    for document in documents:
        candidates = entries_by_text[unordered_fingerprint(document.sentences)]
        if candidates:
            same_id = [index for index, entry in enumerate(candidates) if entry.id == document.id]
            matches[document.id] = candidates.pop(same_id[0] if same_id else -1)
    return matches


def match_by_id(entries: Sequence[EntryT], documents: list[Document]) -> dict[str, EntryT]:
    """Return, by document id, the entry with that id. Raise `InputError` if two entries have it."""
    document_ids = {document.id for document in documents}
    matches = {}
    for entry in entries:
        if entry.id not in document_ids:
            continue
        if entry.id in matches:
            raise InputError(f"{entry.place}: the id '{entry.id}' is used twice. Remove one.")
        matches[entry.id] = entry
    return matches


def match_by_position(
    entries: Sequence[EntryT], file: object, *listings: list[tuple[str, int]]
) -> dict[str, EntryT]:
    """Return, by document id, the entry at the same position in the listing that fits best.

    A listing is a list of (id, length), and must have one item per entry. The first listing in
    which the most lengths agree is used. The result is empty if no listing has the right size.
    """
    sizes = [entry.size for entry in entries]

    def count_equal_lengths(listing: list[tuple[str, int]]) -> int:
        return sum(length == size for (_, length), size in zip(listing, sizes, strict=True))

    candidates = [listing for listing in listings if len(listing) == len(entries)]
    if not candidates:
        return {}
    best_listing = max(candidates, key=count_equal_lengths)
    document_ids = [document_id for document_id, _ in best_listing]
    log.info("%s is matched by position: its first document is '%s'.", file, document_ids[0])
    return dict(zip(document_ids, entries, strict=True))


def ids_are_row_numbers(entries: Sequence[Entry]) -> bool:
    """Return whether the ids are just "0", "1", "2" and so on, in that order."""
    return [entry.id for entry in entries] == list(map(str, range(len(entries))))


def sentence_fingerprints(sentences: Sequence[str] | None) -> list[str]:
    """Return a key for each sentence that ignores its label, case, spacing and punctuation."""
    return list(map(text_fingerprint, normalize_units(sentences or ())))


def unordered_fingerprint(sentences: Sequence[str] | None) -> tuple[str, ...]:
    """Return a key that is equal for documents with the same sentences in any order."""
    return tuple(sorted(sentence_fingerprints(sentences)))


def check_word_overlap(entry: Entry, document: Document) -> None:
    """Raise `InputError` if an entry and a document share under half of the smaller vocabulary.

    A different tokenizer changes only some words, but a different document changes most of them.
    Nothing is checked if either has no text.
    """
    if not entry.sentences or document.sentences[0].startswith(NO_TEXT_PREFIX):
        return
    entry_words = distinct_words(entry.sentences)
    document_words = distinct_words(document.sentences)
    if 2 * len(entry_words & document_words) < min(len(entry_words), len(document_words)):
        raise InputError(
            f"{entry.place}: its sentences are not those of the document '{document.id}'. "
            "Give the same documents, each with its `id`."
        )


def distinct_words(sentences: Sequence[str]) -> set[str]:
    """Return the set of case-folded words in the sentences."""
    return set(re.findall(r"\w+", " ".join(sentences).casefold()))


def check_sentence_count(entry: Entry, document: Document) -> None:
    """Raise `InputError` if an entry and its document have different numbers of sentences."""
    if entry.size != len(document.sentences):
        raise InputError(
            f"{entry.place}: there are {entry.size} sentences, and the document '{document.id}' "
            f"has {len(document.sentences)}. Give the same documents, each with its `id`."
        )
