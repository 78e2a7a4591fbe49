"""The mix stage: one set of training documents, drawn from several datasets."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow.parquet as pq

from sentorder.corpora.documents import (
    COUNTS,
    LISTING,
    SPLITS,
    Document,
    hash_uniform,
    in_turn,
    read_documents,
    write_documents,
)
from sentorder.corpora.settings import Mixture
from sentorder.support.errors import InputError

GRAM_WORDS = 5
# Two texts are near-duplicates if the shorter has this share of its word n-grams in the other.
SHARED_GRAMS = 0.25
SHORTEST_RUN, LONGEST_RUN = 3, 10


def grams(units: Sequence[str]) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", " ".join(units).casefold())
    return {tuple(words[i : i + GRAM_WORDS]) for i in range(max(1, len(words) - GRAM_WORDS + 1))}


class HeldOut:
    """Texts that no training document may resemble."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self.sizes: list[int] = []
        self.holders: dict[int, list[int]] = defaultdict(list)
        for number, found in enumerate(map(grams, texts)):
            self.sizes.append(len(found))
            for gram in found:
                self.holders[hash(gram)].append(number)

    def resembles(self, units: Sequence[str]) -> bool:
        found = grams(units)
        shared = Counter(chain.from_iterable(self.holders.get(hash(g), ()) for g in found))
        return any(
            count >= SHARED_GRAMS * min(len(found), self.sizes[text])
            for text, count in shared.items()
        )


def texts_in(splits: Path) -> Iterator[Sequence[str]]:
    """Yield the dev and test texts of a dataset of any task."""
    for path in filter(Path.exists, (splits / "dev.parquet", splits / "test.parquet")):
        table = pq.ParquetFile(path).read()
        yield from table["sentences" if "sentences" in table.column_names else "texts"].to_pylist()


def mix_datasets(
    out: Path,
    sources: dict[str, Path],
    held_out: list[Path],
    mixture: Mixture,
    from_the_end: bool = False,
) -> None:
    """Write train and dev. `held_out` are the splits of datasets that are not in the mix.

    A judge draws `from_the_end` of each source, which a scorer's mix reaches last.
    """
    forbidden = HeldOut(chain.from_iterable(map(texts_in, [*sources.values(), *held_out])))
    train, devs, kinds = [], [], {}
    for name, folder in sources.items():
        wanted, tally = mixture.documents[name], Counter(distinct=0, near_duplicates=0)
        offered = read_documents(folder / "train.parquet")[:: -1 if from_the_end else 1]
        pool = list(islice(unlike(forbidden, offered, tally), wanted))
        if not pool:
            raise InputError(f"'{name}' has no training document to give. Take it out of `mix`.")
        drawn = (again(pool[i % len(pool)], i // len(pool)) for i in range(wanted))
        train += [named(name, document, mixture) for document in drawn]
        dev = read_documents(folder / "dev.parquet")[: mixture.dev_documents]
        devs.append([named(name, document, mixture) for document in dev])
        kinds[name] = {"drawn": wanted, **tally}
    splits = {
        "train": sorted(train, key=lambda document: hash_uniform("mix", document.id)),
        "dev": in_turn(devs),
        "test": [],
    }
    for split, documents in splits.items():
        write_documents(out / f"{split}.parquet", documents)
    sizes = {
        split: {"documents": len(documents), "sentences": sum(len(d.sentences) for d in documents)}
        for split, documents in splits.items()
    }
    COUNTS.write_json(out / "counts.json", {"splits": sizes, "mix": kinds})
    LISTING.write_json(out / "listing.json", {split: [] for split in SPLITS[1:]})


def unlike(forbidden: HeldOut, documents: list[Document], tally: Counter) -> Iterator[Document]:
    for document in documents:
        if forbidden.resembles(document.sentences):
            tally["near_duplicates"] += 1
        else:
            tally["distinct"] += 1
            yield document


def again(document: Document, repeat: int) -> Document:
    """A document that is drawn again gives a run of its units, which is harder to memorise."""
    if not repeat:
        return document
    size = len(document.sentences)
    lengths = range(min(size, SHORTEST_RUN), min(size, LONGEST_RUN) + 1)
    length = lengths[int(hash_uniform("length", repeat, document.id) * len(lengths))]
    start = int(hash_uniform("start", repeat, document.id) * (size - length + 1))
    return Document(f"{document.id}+{repeat}", document.sentences[start : start + length])


def named(kind: str, document: Document, mixture: Mixture) -> Document:
    is_lowered = hash_uniform("lower", kind, document.id) < mixture.lower_case_share
    units = [unit.lower() for unit in document.sentences] if is_lowered else document.sentences
    return Document(f"{kind}/{document.id}", units)
