"""Convert a user's own scores or predictions to the workflow's format."""

from pathlib import Path

from sentorder.evaluation.external.own_predictions import import_predictions
from sentorder.evaluation.external.own_scores import import_scores
from sentorder.pipeline.job import path, run

stage = import_scores if snakemake.wildcards.kind == "scores" else import_predictions
(file,) = snakemake.params.data.values()
split = path(snakemake.input.split)
run(snakemake, stage, Path(file), split.parent, split.stem)
