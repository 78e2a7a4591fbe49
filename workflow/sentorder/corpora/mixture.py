"""The mix stage: draw one training set from several datasets.

The result is called a mix. It is a dataset like any other, except that its test split is empty.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow.parquet as pq

from sentorder.corpora.documents import (
    COUNTS_FORMAT,
    LISTING_FORMAT,
    Document,
    hash_uniform,
    interleave,
    read_documents,
    write_documents,
)
from sentorder.corpora.groups import random_span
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
    """Combine several datasets into one, and write its splits, counts and listing to `out`.

    `sources` maps each dataset's name to its folder of splits. The new splits are:

    - train: the first `mixture.documents[name]` training documents of each dataset, shuffled
      together. Near-duplicates of a dev or test text, in `sources` or in the further dataset
      folders `held_out`, are skipped. If too few remain, the rest are random excerpts of them.
    - dev: the first `mixture.dev_documents` dev documents of each dataset, interleaved.
    - test: empty.

    Each id is prefixed with its dataset's name, and a share of the documents is lowercased.

    `from_the_end` takes the last training documents instead of the first. The reranker's judge is
    trained on such a mix, to get the documents that the scorer is least likely to have seen.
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
            train.append(prefix_id_and_maybe_lowercase(name, document, mixture))
        dev = read_documents(folder / "dev.parquet")[: mixture.dev_documents]
        dev_sets.append(
            [prefix_id_and_maybe_lowercase(name, document, mixture) for document in dev]
        )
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
    # The listing holds a corpus's original order of documents, which a mix does not have.
    LISTING_FORMAT.write_json(out / "listing.json", {"dev": [], "test": []})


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
    span = random_span(size, lengths, repeat, document.id)
    return Document(f"{document.id}+{repeat}", document.sentences[span.start : span.stop])


def prefix_id_and_maybe_lowercase(dataset: str, document: Document, mixture: Mixture) -> Document:
    """Return a copy of a document with the id "DATASET/ID", and perhaps with lowercased text.

    A hash of the id picks `mixture.lower_case_share` of the documents to lowercase. The copy has
    only the id and the sentences, so `context`, `first_stays` and `last_stays` are dropped.
    """
    units = document.sentences
    if hash_uniform("lower", dataset, document.id) < mixture.lower_case_share:
        units = [unit.lower() for unit in units]
    return Document(f"{dataset}/{document.id}", units)
