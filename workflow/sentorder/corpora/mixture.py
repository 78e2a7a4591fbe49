"""The mix stage: draw one training set from several datasets."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow.parquet as pq

from sentorder.corpora.documents import (
    COUNTS_FORMAT,
    LISTING_FORMAT,
    SPLITS,
    Document,
    hash_uniform,
    interleave,
    read_documents,
    write_documents,
)
from sentorder.corpora.settings import Mixture
from sentorder.support.errors import InputError

NGRAM_WORDS = 5
# Two texts are near-duplicates if the shorter has this share of its word n-grams in the other.
MIN_NEAR_DUPLICATE_OVERLAP = 0.25
MIN_EXCERPT_UNITS = 3
MAX_EXCERPT_UNITS = 10


def word_ngrams(units: Sequence[str]) -> set[tuple[str, ...]]:
    """Return a text's case-folded word n-grams. A text of under n words gives one short n-gram."""
    words = re.findall(r"[^\W_]+", " ".join(units).casefold())  # runs of letters and digits
    count = max(1, len(words) - NGRAM_WORDS + 1)
    return {tuple(words[start : start + NGRAM_WORDS]) for start in range(count)}


class HeldOutIndex:
    """An inverted index of the word n-grams of the texts that must stay out of training."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self.ngram_counts: list[int] = []  # for each text
        self.texts_by_ngram: dict[int, list[int]] = defaultdict(list)  # keyed by the n-gram's hash
        for text_index, ngrams in enumerate(map(word_ngrams, texts)):
            self.ngram_counts.append(len(ngrams))
            for ngram in ngrams:
                self.texts_by_ngram[hash(ngram)].append(text_index)

    def has_near_duplicate(self, units: Sequence[str]) -> bool:
        """Return whether any held-out text is a near-duplicate of this one."""
        ngrams = word_ngrams(units)
        hits = (self.texts_by_ngram.get(hash(ngram), ()) for ngram in ngrams)
        shared_counts = Counter(chain.from_iterable(hits))
        return any(
            count >= MIN_NEAR_DUPLICATE_OVERLAP * min(len(ngrams), self.ngram_counts[text_index])
            for text_index, count in shared_counts.items()
        )


def read_dev_and_test_texts(splits: Path) -> Iterator[Sequence[str]]:
    """Yield the dev and test texts in the folder of a dataset of any task."""
    for path in (splits / "dev.parquet", splits / "test.parquet"):
        if path.exists():
            table = pq.ParquetFile(path).read()
            column = "sentences" if "sentences" in table.column_names else "texts"
            yield from table[column].to_pylist()


def mix_datasets(
    out: Path,
    sources: dict[str, Path],
    held_out: list[Path],
    mixture: Mixture,
    from_the_end: bool = False,
) -> None:
    """Write the train and dev splits of a mix, an empty test split, and their counts.

    `sources` has the folder of splits of each dataset in the mix, and `held_out` has the folders
    of other datasets. Near-duplicates of a dev or test text in any of them are skipped. If the mix
    asks for more documents than a dataset has, the rest are random excerpts of its documents.

    `from_the_end` takes each dataset's documents in reverse order. The judge's mix uses it, to get
    the documents that a scorer's mix is least likely to include.
    """
    held_out_texts = chain.from_iterable(
        map(read_dev_and_test_texts, [*sources.values(), *held_out])
    )
    held_out_index = HeldOutIndex(held_out_texts)
    train = []
    dev_sets = []
    source_counts = {}
    for name, folder in sources.items():
        quota = mixture.documents[name]
        counts = Counter(distinct=0, near_duplicates=0)
        candidates = read_documents(folder / "train.parquet")
        if from_the_end:
            candidates.reverse()
        pool = list(islice(skip_near_duplicates(held_out_index, candidates, counts), quota))
        if not pool:
            raise InputError(f"'{name}' has no usable training documents. Remove it from `mix`.")
        for draw in range(quota):
            repeat, index = divmod(draw, len(pool))
            document = excerpt_for_repeat(pool[index], repeat)
            train.append(to_mix_document(name, document, mixture))
        dev = read_documents(folder / "dev.parquet")[: mixture.dev_documents]
        dev_sets.append([to_mix_document(name, document, mixture) for document in dev])
        source_counts[name] = {"drawn": quota, **counts}
    splits = {
        "train": sorted(train, key=lambda document: hash_uniform("mix", document.id)),
        "dev": interleave(dev_sets),
        "test": [],
    }
    split_counts = {}
    for split, documents in splits.items():
        write_documents(out / f"{split}.parquet", documents)
        sentence_count = sum(len(document.sentences) for document in documents)
        split_counts[split] = {"documents": len(documents), "sentences": sentence_count}
    COUNTS_FORMAT.write_json(out / "counts.json", {"splits": split_counts, "mix": source_counts})
    LISTING_FORMAT.write_json(out / "listing.json", {split: [] for split in SPLITS[1:]})


def skip_near_duplicates(
    held_out_index: HeldOutIndex, documents: list[Document], counts: Counter
) -> Iterator[Document]:
    """Yield the documents that have no held-out near-duplicate, updating `counts` along the way."""
    for document in documents:
        if held_out_index.has_near_duplicate(document.sentences):
            counts["near_duplicates"] += 1
        else:
            counts["distinct"] += 1
            yield document


def excerpt_for_repeat(document: Document, repeat: int) -> Document:
    """Return the whole document if `repeat` is 0, and otherwise a random excerpt of it.

    An excerpt is 3 to 10 consecutive units. Varied excerpts are harder to memorize than copies.
    """
    if repeat == 0:
        return document
    size = len(document.sentences)
    lengths = range(min(size, MIN_EXCERPT_UNITS), min(size, MAX_EXCERPT_UNITS) + 1)
    length = lengths[int(hash_uniform("length", repeat, document.id) * len(lengths))]
    start = int(hash_uniform("start", repeat, document.id) * (size - length + 1))
    return Document(f"{document.id}+{repeat}", document.sentences[start : start + length])


def to_mix_document(dataset: str, document: Document, mixture: Mixture) -> Document:
    """Prefix a document's id with its dataset, and lowercase it with the mix's probability."""
    units = document.sentences
    if hash_uniform("lower", dataset, document.id) < mixture.lower_case_share:
        units = [unit.lower() for unit in units]
    return Document(f"{dataset}/{document.id}", units)
