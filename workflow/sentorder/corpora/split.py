"""The split stage: read a corpus, drop what cannot be ordered, and write train, dev and test."""

import importlib
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import (
    COUNTS,
    LISTING,
    SPLITS,
    Document,
    hash_uniform,
    letters,
    read_documents,
    write_documents,
)
from sentorder.corpora.settings import SplitSettings
from sentorder.support.errors import InputError

TALLIES = ("read", "marked", "empty", "one_sentence", "too_long", "over_cap", "leaked")


def split_corpus(
    out: Path,
    name: str,
    reader: str,
    files: dict[str, Path],
    options: Any,
    sampling: SplitSettings,
    test_only: bool,
    other_tests: list[Path],
    trained: bool = True,
    expected: Mapping[str, int] | None = None,
    tolerance: float = 0.0,
) -> None:
    """Write the splits and their counts. `other_tests` are further test sets of the same model."""
    place = ", ".join(map(str, files.values()))
    splits = read_splits(reader, files, options, place)
    check_counts(splits, expected or {}, tolerance, place)
    listing = {split: [(d.id, len(d.sentences)) for d in splits[split]] for split in SPLITS[1:]}
    if not (test_only and splits["test"]):
        carve(splits, sampling)
    tallies = {split: Counter(dict.fromkeys(TALLIES, 0)) for split in SPLITS}
    held_out = {fingerprint(document) for path in other_tests for document in read_documents(path)}
    for split in reversed(SPLITS):
        tally = tallies[split]
        usable = orderable(splits[split], sampling, tally)
        kept = sample(usable, split, sampling, tally)
        splits[split] = [d for d in kept if split == "test" or fingerprint(d) not in held_out]
        tally["leaked"] = len(kept) - len(splits[split])
        # All of the test split is held out, so that a cap on it changes no training data.
        held_out.update(map(fingerprint, usable if split == "test" else kept))
    for split in SPLITS:
        if not splits[split] and (split == "test" or (trained and not test_only)):
            found = ", ".join(f"{count} {what}" for what, count in tallies[split].items() if count)
            raise InputError(
                f"The {split} split of dataset '{name}' is empty ({found or 'nothing read'}). "
                f"Check that {place} has {split} documents of {sampling.min_sentences} to "
                f"{sampling.max_sentences} sentences that no other split has, or raise the split's "
                "share."
            )
    for split, documents in splits.items():
        write_documents(out / f"{split}.parquet", documents)
        tallies[split]["documents"] = len(documents)
        tallies[split]["sentences"] = sum(len(document.sentences) for document in documents)
    COUNTS.write_json(out / "counts.json", {"splits": tallies})
    LISTING.write_json(out / "listing.json", listing)


def read_splits(
    reader: str, files: dict[str, Path], options: Any, place: str
) -> dict[str, list[Document]]:
    splits: dict[str, list[Document]] = {split: [] for split in SPLITS}
    try:
        for document in importlib.import_module(reader).read(files, options):
            splits[document.split].append(document)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError) as error:
        raise InputError(
            f"{place}: the archive is truncated or damaged ({error}). Fetch it again."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read {place}: {error}. Check the corpus's format.") from error
    return splits


def check_counts(
    splits: dict[str, list[Document]], expected: Mapping[str, int], tolerance: float, place: str
) -> None:
    """With no hash to go by, this alone shows an archive that is whole but not the known one."""
    found = {split: len(documents) for split, documents in splits.items()}
    found["all"] = sum(found.values())
    for split, count in expected.items():
        if abs(found[split] - count) > tolerance * count:
            raise InputError(
                f"{place} has {found[split]:,} documents in {split}, where {count:,} are expected. "
                "Fetch an intact copy or, if it is meant to have changed, correct the corpus's "
                "`documents`."
            )


def carve(splits: dict[str, list[Document]], sampling: SplitSettings) -> None:
    """Take the splits that the corpus lacks out of its training documents."""
    pool = sorted(splits["train"], key=lambda d: hash_uniform("carve", sampling.seed, d.id))
    total = len(pool)
    for split, share in (("test", sampling.test_share), ("dev", sampling.dev_share)):
        if not splits[split] and share:
            size = max(1, round(share * total))
            splits[split], pool = pool[:size], pool[size:]
    splits["train"] = pool


def orderable(
    documents: Iterable[Document], sampling: SplitSettings, tally: Counter
) -> list[Document]:
    kept = {}
    for document in documents:
        size = len(document.sentences)
        tally.update(read=1, marked=document.marked)
        if size < 2:
            tally["one_sentence" if size else "empty"] += 1
        elif size < sampling.min_sentences:
            tally["too_short"] += 1
        elif size > sampling.max_sentences:
            tally["too_long"] += 1
        elif document.id in kept:
            raise InputError(
                f"The {document.split} split lists document '{document.id}' twice. Remove one."
            )
        else:
            kept[document.id] = document
    return list(kept.values())


def sample(
    documents: list[Document], split: str, sampling: SplitSettings, tally: Counter
) -> list[Document]:
    cap = getattr(sampling.max_documents, split)
    kept = sorted(documents, key=lambda d: hash_uniform("sample", sampling.seed, d.id))[:cap]
    tally["over_cap"] = len(documents) - len(kept)
    return kept


def fingerprint(document: Document) -> str:
    return letters("".join(document.sentences))
