"""Download corpora, read their formats, and store their train, dev and test splits as Parquet."""
