from pathlib import Path

from sentorder.pipeline.job import run
from sentorder.scoring.training import train_scorer

params, splits = snakemake.params, Path(snakemake.input.splits)
start = map(Path, snakemake.input.start)
run(snakemake, train_scorer, params.kind, splits, params.encoder.value, params.settings, *start)
