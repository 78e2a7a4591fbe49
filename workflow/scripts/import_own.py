from pathlib import Path

from sentorder.evaluation.external.own_predictions import import_predictions
from sentorder.evaluation.external.own_scores import import_scores
from sentorder.pipeline.job import run

params = snakemake.params
stage = import_scores if snakemake.wildcards.kind == "scores" else import_predictions
run(snakemake, stage, params.file.value, Path(snakemake.input.splits), params.split)
