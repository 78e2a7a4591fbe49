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
    COUNTS_FORMAT,
    LISTING_FORMAT,
    SPLITS,
    Document,
    hash_uniform,
    read_documents,
    write_documents,
)
from sentorder.corpora.settings import SplitSettings
from sentorder.support.errors import InputError
from sentorder.text.fingerprint import text_fingerprint

# The counts that counts.json has for every split, even when they are 0.
COUNT_KEYS = ("read", "marked", "empty", "one_sentence", "too_long", "over_cap", "leaked")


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
    """Read a corpus, and write its three splits, counts.json and listing.json to `out`.

    `name` is the dataset's name, `reader` is the module that reads `files`, and `options` is that
    reader's `Options`.

    A training document is dropped as leaked if it is also in dev or test, and a dev document if it
    is also in test. `other_tests` are the Parquet files of further test sets of the same model,
    and count as test.

    Splits that the corpus lacks are taken from train, unless the dataset is `test_only` and has a
    test split. An empty test split is an error. So is an empty train or dev split, if a model is
    `trained` on the dataset and it is not `test_only`.

    `expected` is the number of documents that the corpus must have, by split or under "all", and
    `tolerance` is the relative difference that is allowed.
    """
    place = ", ".join(map(str, files.values()))
    splits = read_splits(reader, files, options, place)
    check_document_counts(splits, expected or {}, tolerance, place)
    listing = {}
    for split in ("dev", "test"):
        listing[split] = [(document.id, len(document.sentences)) for document in splits[split]]
    if not (test_only and splits["test"]):
        fill_missing_splits(splits, sampling)
    counts = filter_splits(splits, sampling, other_tests)
    needs_training_data = trained and not test_only
    for split in SPLITS:
        if not splits[split] and (split == "test" or needs_training_data):
            details = ", ".join(f"{count} {key}" for key, count in counts[split].items() if count)
            raise InputError(
                f"The {split} split of dataset '{name}' is empty ({details or 'nothing read'}). "
                f"Check that {place} has {split} documents of {sampling.min_sentences} to "
                f"{sampling.max_sentences} sentences that no other split has, or raise the split's "
                "share."
            )
    for split, documents in splits.items():
        write_documents(out / f"{split}.parquet", documents)
        counts[split]["documents"] = len(documents)
        counts[split]["sentences"] = sum(len(document.sentences) for document in documents)
    COUNTS_FORMAT.write_json(out / "counts.json", {"splits": counts})
    LISTING_FORMAT.write_json(out / "listing.json", listing)


def read_splits(
    reader: str, files: dict[str, Path], options: Any, place: str
) -> dict[str, list[Document]]:
    """Read a corpus with the module `reader`, and group its documents by their split.

    `place` names the corpus in the `InputError` that is raised if it cannot be read.
    """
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


def check_document_counts(
    splits: dict[str, list[Document]], expected: Mapping[str, int], tolerance: float, place: str
) -> None:
    """Raise `InputError` if a split does not have the expected number of documents.

    `expected` is keyed by split or "all", and `tolerance` is the relative difference allowed.
    If an archive has no known hash, this is the only check that detects an intact but wrong file.
    """
    actual = {split: len(documents) for split, documents in splits.items()}
    actual["all"] = sum(actual.values())
    for split, count in expected.items():
        if abs(actual[split] - count) > tolerance * count:
            raise InputError(
                f"{place} has {actual[split]:,} documents in {split}, but {count:,} are expected. "
                "Fetch an intact copy or, if it is meant to have changed, correct the corpus's "
                "`documents`."
            )


def fill_missing_splits(splits: dict[str, list[Document]], sampling: SplitSettings) -> None:
    """Move a seeded random share of the training documents to dev and test, if those are empty.

    `splits` is changed in place.
    """
    pool = sorted(
        splits["train"], key=lambda document: hash_uniform("carve", sampling.seed, document.id)
    )
    total = len(pool)
    for split, share in (("test", sampling.test_share), ("dev", sampling.dev_share)):
        if not splits[split] and share:
            size = max(1, round(share * total))
            splits[split] = pool[:size]
            pool = pool[size:]
    splits["train"] = pool


def filter_splits(
    splits: dict[str, list[Document]], sampling: SplitSettings, other_tests: list[Path]
) -> dict[str, Counter]:
    """Filter each split by length, shuffle and cap it, and drop its leaked documents, in place.

    A document is leaked if its text is also in a later split (train, then dev, then test) or, for
    train and dev, in one of the Parquet files `other_tests`.

    Return the counts of each split: the documents that were read, and those dropped, by reason.
    """
    counts = {split: Counter(dict.fromkeys(COUNT_KEYS, 0)) for split in SPLITS}
    held_out: set[str] = set()
    for path in other_tests:
        held_out.update(map(document_fingerprint, read_documents(path)))
    for split in ("test", "dev", "train"):
        usable = filter_by_length(splits[split], sampling, counts[split])
        sample = shuffle_and_cap(usable, split, sampling, counts[split])
        if split == "test":
            splits[split] = sample
            # The uncapped test split is held out, so that a cap on it changes no training data.
            held_out.update(map(document_fingerprint, usable))
        else:
            splits[split] = [
                document for document in sample if document_fingerprint(document) not in held_out
            ]
            held_out.update(map(document_fingerprint, sample))
        counts[split]["leaked"] = len(sample) - len(splits[split])
    return counts


def filter_by_length(
    documents: Iterable[Document], sampling: SplitSettings, counts: Counter
) -> list[Document]:
    """Return the documents that have an allowed number of sentences, and update `counts`.

    Raise `InputError` if two of those have the same id.
    """
    kept = {}
    for document in documents:
        size = len(document.sentences)
        counts.update(read=1, marked=document.marked)
        if size == 0:
            counts["empty"] += 1
        elif size == 1:
            counts["one_sentence"] += 1
        elif size < sampling.min_sentences:
            counts["too_short"] += 1
        elif size > sampling.max_sentences:
            counts["too_long"] += 1
        elif document.id in kept:
            raise InputError(
                f"The {document.split} split lists document '{document.id}' twice. Remove one."
            )
        else:
            kept[document.id] = document
    return list(kept.values())


def shuffle_and_cap(
    documents: list[Document], split: str, sampling: SplitSettings, counts: Counter
) -> list[Document]:
    """Return the documents in a seeded random order, up to the split's cap, and update `counts`."""
    cap = getattr(sampling.max_documents, split)
    shuffled = sorted(
        documents, key=lambda document: hash_uniform("sample", sampling.seed, document.id)
    )
    kept = shuffled[:cap]
    counts["over_cap"] = len(documents) - len(kept)
    return kept


def document_fingerprint(document: Document) -> str:
    """Return a key that ignores case, spacing, punctuation and sentence boundaries."""
    return text_fingerprint("".join(document.sentences))
