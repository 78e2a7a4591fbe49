"""The split stage for corpora of titles (sections) and of summaries (clusters of reviews)."""

import importlib
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import COUNTS_FORMAT, SPLITS, hash_uniform
from sentorder.corpora.settings import SectionSplitSettings
from sentorder.corpora.sources import Source, write_sources
from sentorder.support.errors import InputError

# A title made only of these words, such as "Practice Problems", says nothing about its section.
GENERIC_WORD_PATTERN = re.compile(
    r"a|an|the|of|and|algorithms?|analysis|applications?|complexity|conclusions?|correctness"
    r"|definitions?|description|examples?|explanation|implementations?|introduction|literature"
    r"|notes?|overview|practice|problems?|proof|properties|references|solutions?|statement"
    r"|summary|time|usage"
)
MIN_GENERIC_TITLE_FILES = 3  # a title is also generic if this many files have it


def casefolded_words(text: str) -> tuple[str, ...]:
    """Return a text's case-folded words. Each starts with a letter, and may have digits, ' or -."""
    return tuple(re.findall(r"[^\W\d_][\w'-]*", text.casefold()))


def split_sections(
    out: Path,
    name: str,
    reader: str,
    files: dict[str, Path],
    options: Any,
    sampling: SectionSplitSettings,
) -> None:
    """Read a corpus of titled sections, and write its train and test splits and their counts.

    Whole files go to one split, so that no test section has a neighbor in train. A section is
    dropped if it is too short, if its title is missing or generic, or if it is a training section
    with the text of a test section. The dev split is written empty. If `test_share` is 0, no test
    split is written.
    """
    sections = list(importlib.import_module(reader).read_sections(files, options))
    groups_by_title = defaultdict(set)
    for section in sections:
        groups_by_title[casefolded_words(section.references[0])].add(section.group)
    test_groups = choose_test_groups(sections, sampling)
    sections_by_split = {
        "test": [section for section in sections if section.group in test_groups],
        "train": [section for section in sections if section.group not in test_groups],
    }
    splits: dict[str, list[Source]] = {}
    counts: dict[str, Counter] = {}
    held_out: set[tuple[str, ...]] = set()  # the test texts, by the time that train is filtered
    for split, cap in (("test", sampling.max_test), ("train", sampling.max_train)):
        counts[split] = Counter(read=0, too_short=0, no_title=0, generic_title=0, leaked=0)
        usable = []
        for section in sections_by_split[split]:
            title_words = casefolded_words(section.references[0])
            text_words = casefolded_words(section.texts[0])
            counts[split]["read"] += 1
            if len(text_words) < sampling.min_words:
                counts[split]["too_short"] += 1
            elif not title_words:
                counts[split]["no_title"] += 1
            elif is_generic_title(title_words, len(groups_by_title[title_words])):
                counts[split]["generic_title"] += 1
            elif text_words in held_out:
                counts[split]["leaked"] += 1
            else:
                usable.append(section)
        shuffled = sorted(
            usable, key=lambda section: hash_uniform("sample", sampling.seed, section.id)
        )
        splits[split] = shuffled[:cap]
        counts[split]["over_cap"] = len(usable) - len(splits[split])
        held_out = {casefolded_words(section.texts[0]) for section in usable}
    if not sampling.test_share:
        del splits["test"]
    hint = f"Add files with titled sections of {sampling.min_words} words, or lower `min_words`."
    write_splits(out, name, splits, counts, hint)
    write_sources(out / "dev.parquet", [])  # so that every dataset has the same three files


def choose_test_groups(sections: list[Source], sampling: SectionSplitSettings) -> set[str]:
    """Return a seeded random `test_share` of the groups, and at least one unless the share is 0."""
    if not sampling.test_share:
        return set()
    groups = {section.group for section in sections}
    shuffled = sorted(groups, key=lambda group: hash_uniform("carve", sampling.seed, group))
    count = max(1, round(sampling.test_share * len(groups)))
    return set(shuffled[:count])


def is_generic_title(title_words: tuple[str, ...], file_count: int) -> bool:
    """Return whether a title occurs in several files, or consists only of generic words."""
    if file_count >= MIN_GENERIC_TITLE_FILES:
        return True
    return all(map(GENERIC_WORD_PATTERN.fullmatch, title_words))


def split_clusters(out: Path, name: str, reader: str, files: dict[str, Path], options: Any) -> None:
    """Read a corpus of summaries, and write the splits that it comes with, and their counts.

    A cluster is a set of texts that are summarized together, such as a product's reviews. One with
    no words or no gold summary is dropped.
    """
    splits: dict[str, list[Source]] = {split: [] for split in SPLITS}
    counts = {split: Counter(read=0, too_short=0, no_summary=0) for split in SPLITS}
    for split, cluster in importlib.import_module(reader).read_clusters(files, options):
        counts[split]["read"] += 1
        if not any(map(casefolded_words, cluster.texts)):
            counts[split]["too_short"] += 1
        elif not cluster.references:
            counts[split]["no_summary"] += 1
        else:
            splits[split].append(cluster)
    hint = "List a train, a dev and a test file, each with reviews and summaries."
    write_splits(out, name, splits, counts, hint)


def write_splits(
    out: Path, name: str, splits: dict[str, list[Source]], counts: dict[str, Counter], hint: str
) -> None:
    """Write each split and counts.json. Raise `InputError`, with `hint`, if a split is empty.

    Each split's size is added to `counts` as "kept".
    """
    for split, sources in splits.items():
        if not sources:
            details = ", ".join(f"{count} {key}" for key, count in counts[split].items() if count)
            raise InputError(
                f"The {split} split of dataset '{name}' is empty ({details or 'none read'}). {hint}"
            )
        write_sources(out / f"{split}.parquet", sources)
        counts[split]["kept"] = len(sources)
    COUNTS_FORMAT.write_json(out / "counts.json", {"splits": counts})
