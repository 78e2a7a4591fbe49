"""The cap on a test split. Its rows are in a seeded order, so the first ones are a sample."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq

from sentorder.corpora.documents import COUNTS


def cap_test(out: Path, splits: Path, cap: int | None, long: tuple[int, int] | None = None) -> None:
    """`long` is how many documents of more than how many sentences are wanted.

    Those that the sample lacks follow it, so that a report can keep them apart.
    """
    for name in ("train.parquet", "dev.parquet", "test.parquet", "counts.json", "listing.json"):
        if (splits / name).exists():
            shutil.copyfile(splits / name, out / name)
    whole = pq.ParquetFile(splits / "test.parquet")
    if cap is None or cap >= whole.metadata.num_rows:
        return
    rows, counts = whole.read(), COUNTS.read_json(splits / "counts.json")["splits"]
    chosen = list(range(cap))
    if long:
        wanted, above = long
        lengths = enumerate(map(len, rows["sentences"].to_pylist()))
        chosen += [row for row in [i for i, size in lengths if size > above][:wanted] if row >= cap]
    pq.write_table(kept := rows.take(chosen), out / "test.parquet", row_group_size=1024)
    counts["test"]["over_cap"] += len(rows) - len(kept)
    if "sentences" in kept.column_names:
        sentences = sum(map(len, kept["sentences"].to_pylist()))
        counts["test"] |= {"documents": len(kept), "sentences": sentences}
    else:
        counts["test"]["kept"] = cap
    COUNTS.write_json(out / "counts.json", {"splits": counts})
