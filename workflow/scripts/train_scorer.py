from pathlib import Path

from sentorder.pipeline.job import run

params, splits = snakemake.params, Path(snakemake.input.splits)
start = map(Path, snakemake.input.start)
run(snakemake, params.trainer, splits, params.encoder.value, params.settings, *start)
