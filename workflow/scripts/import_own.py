"""Convert a user's own scores, predictions or replies to the workflow's format."""

from pathlib import Path

from sentorder.evaluation.external.own_predictions import import_predictions, import_replies
from sentorder.evaluation.external.own_scores import import_scores
from sentorder.pipeline.job import path, run

(file,) = snakemake.params.data.values()
split = path(snakemake.input.split)
if gold := path(snakemake.input.gold):
    run(snakemake, import_replies, Path(file), gold)
else:
    stage = import_scores if snakemake.wildcards.kind == "scores" else import_predictions
    run(snakemake, stage, Path(file), split.parent, split.stem)
