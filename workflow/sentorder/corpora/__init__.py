"""From upstream files to one Parquet schema: download, read, split."""
