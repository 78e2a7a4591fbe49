from pathlib import Path

from sentorder.generation.titles.phraser_training import train
from sentorder.pipeline.job import run

run(
    snakemake, train, Path(snakemake.input.splits, "train.parquet"), snakemake.params.settings.value
)
