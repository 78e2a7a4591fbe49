"""Join the predictions of all decoders and parts into one file."""

from pathlib import Path

from sentorder.pipeline.job import run
from sentorder.support.parts import join_parquet_files

run(snakemake, join_parquet_files, "predictions.parquet", list(map(Path, snakemake.input.parts)))
