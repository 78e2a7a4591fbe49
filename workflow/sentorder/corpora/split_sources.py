"""The split stage of titles and of summaries."""

import importlib
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import COUNTS, SPLITS, hash_uniform
from sentorder.corpora.records import Source, write_sources
from sentorder.corpora.settings import SectionSplitSettings
from sentorder.support.errors import InputError

GENERIC_WORDS = re.compile(
    r"a|an|the|of|and|algorithms?|analysis|applications?|complexity|conclusions?|correctness"
    r"|definitions?|description|examples?|explanation|implementations?|introduction|literature"
    r"|notes?|overview|practice|problems?|proof|properties|references|solutions?|statement"
    r"|summary|time|usage"
)
FILES_OF_A_GENERIC_TITLE = 3


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_][\w'-]*", text.casefold()))


def split_sections(
    out: Path,
    name: str,
    reader: str,
    files: dict[str, Path],
    options: Any,
    sampling: SectionSplitSettings,
) -> None:
    """Split by file, so that no test section has a neighbour in train."""
    sections = list(importlib.import_module(reader).read_sections(files, options))
    homes = defaultdict(set)
    for section in sections:
        homes[words_of(section.references[0])].add(section.group)
    groups = sorted(
        {s.group for s in sections}, key=lambda g: hash_uniform("carve", sampling.seed, g)
    )
    count = max(1, round(sampling.test_share * len(groups))) if sampling.test_share else 0
    tested = set(groups[:count])
    splits: dict[str, list[Source]] = {}
    tallies: dict[str, Counter] = {}
    held_out: set[tuple[str, ...]] = set()
    for split, cap in (("test", sampling.max_test), ("train", sampling.max_train)):
        tally = Counter(read=0, too_short=0, no_title=0, generic_title=0, leaked=0)
        kept = []
        for section in (s for s in sections if (s.group in tested) == (split == "test")):
            title, text = words_of(section.references[0]), words_of(section.texts[0])
            tally["read"] += 1
            if len(text) < sampling.min_words:
                tally["too_short"] += 1
            elif not title:
                tally["no_title"] += 1
            elif is_generic(title, len(homes[title])):
                tally["generic_title"] += 1
            elif text in held_out:
                tally["leaked"] += 1
            else:
                kept.append(section)
        splits[split] = sorted(kept, key=lambda s: hash_uniform("sample", sampling.seed, s.id))[
            :cap
        ]
        tally["over_cap"] = len(kept) - len(splits[split])
        tallies[split] = tally
        held_out = {words_of(section.texts[0]) for section in kept}
    if not sampling.test_share:
        del splits["test"]
    cure = f"Add files with titled sections of {sampling.min_words} words, or lower `min_words`."
    write_splits(out, name, splits, tallies, cure)
    write_sources(out / "dev.parquet", [])  # so that every dataset has the same three files


def is_generic(title: tuple[str, ...], files: int) -> bool:
    return files >= FILES_OF_A_GENERIC_TITLE or all(map(GENERIC_WORDS.fullmatch, title))


def split_clusters(out: Path, name: str, reader: str, files: dict[str, Path], options: Any) -> None:
    splits: dict[str, list[Source]] = {split: [] for split in SPLITS}
    tallies = {split: Counter(read=0, too_short=0, no_summary=0) for split in SPLITS}
    for split, cluster in importlib.import_module(reader).read_clusters(files, options):
        tallies[split]["read"] += 1
        if not any(map(words_of, cluster.texts)):
            tallies[split]["too_short"] += 1
        elif not cluster.references:
            tallies[split]["no_summary"] += 1
        else:
            splits[split].append(cluster)
    cure = "List a train, a dev and a test file, each with reviews and summaries."
    write_splits(out, name, splits, tallies, cure)


def write_splits(
    out: Path, name: str, splits: dict[str, list[Source]], tallies: dict[str, Counter], cure: str
) -> None:
    for split, sources in splits.items():
        if not sources:
            found = ", ".join(f"{count} {what}" for what, count in tallies[split].items() if count)
            raise InputError(
                f"The {split} split of dataset '{name}' is empty ({found or 'none read'}). {cure}"
            )
        write_sources(out / f"{split}.parquet", sources)
        tallies[split]["kept"] = len(sources)
    COUNTS.write_json(out / "counts.json", {"splits": tallies})
