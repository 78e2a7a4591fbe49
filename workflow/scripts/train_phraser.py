from pathlib import Path

from sentorder.pipeline.job import run

stage = "sentorder.generation.titles.phraser_training:train"
run(
    snakemake, stage, Path(snakemake.input.splits, "train.parquet"), snakemake.params.settings.value
)
