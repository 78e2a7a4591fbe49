"""The cap_test stage: copy a dataset's splits, and limit the size of the test split.

The rows of a split are stored in a seeded random order, so its first rows are a random sample.
"""

import shutil
from pathlib import Path

import pyarrow.parquet as pq

from sentorder.corpora.documents import COUNTS_FORMAT


def cap_test(
    out: Path, splits: Path, cap: int | None, long_sample: tuple[int, int] | None = None
) -> None:
    """Copy the folder `splits` to `out`, keeping the first `cap` test rows, and update the counts.

    If `cap` is None, all rows are kept.

    `long_sample` is (count, length): the test split should include `count` documents of more than
    `length` sentences. Any that the first `cap` rows lack are appended after those rows, so that a
    report can tell them from the random sample.
    """
    for name in ("train.parquet", "dev.parquet", "test.parquet", "counts.json", "listing.json"):
        if (splits / name).exists():
            shutil.copyfile(splits / name, out / name)
    test_file = pq.ParquetFile(splits / "test.parquet")
    if cap is None or cap >= test_file.metadata.num_rows:
        return
    table = test_file.read()
    counts = COUNTS_FORMAT.read_json(splits / "counts.json")["splits"]
    kept_rows = list(range(cap))
    if long_sample:
        long_count, long_above = long_sample
        lengths = map(len, table["sentences"].to_pylist())
        long_rows = [row for row, length in enumerate(lengths) if length > long_above]
        kept_rows += [row for row in long_rows[:long_count] if row >= cap]
    capped = table.take(kept_rows)
    pq.write_table(capped, out / "test.parquet", row_group_size=1024)
    counts["test"]["over_cap"] += len(table) - len(capped)
    if "sentences" in capped.column_names:
        sentence_count = sum(map(len, capped["sentences"].to_pylist()))
        counts["test"] |= {"documents": len(capped), "sentences": sentence_count}
    else:  # a dataset of titles or summaries
        counts["test"]["kept"] = cap
    COUNTS_FORMAT.write_json(out / "counts.json", {"splits": counts})
