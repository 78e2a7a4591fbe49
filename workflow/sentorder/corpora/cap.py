"""The cap on a test split. Its rows are in a seeded order, so the first ones are a sample."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq

from sentorder.corpora.documents import COUNTS


def cap_test(out: Path, splits: Path, cap: int | None) -> None:
    for file in (*splits.glob("*.parquet"), *splits.glob("*.json")):
        shutil.copyfile(file, out / file.name)
    whole = pq.ParquetFile(splits / "test.parquet")
    if cap is None or cap >= whole.metadata.num_rows:
        return
    kept, counts = whole.read().slice(0, cap), COUNTS.read_json(splits / "counts.json")["splits"]
    pq.write_table(kept, out / "test.parquet", row_group_size=1024)
    counts["test"]["over_cap"] += whole.metadata.num_rows - cap
    if "sentences" in kept.column_names:
        sentences = sum(map(len, kept["sentences"].to_pylist()))
        counts["test"] |= {"documents": cap, "sentences": sentences}
    else:
        counts["test"]["kept"] = cap
    COUNTS.write_json(out / "counts.json", {"splits": counts})
