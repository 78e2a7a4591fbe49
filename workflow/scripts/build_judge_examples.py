"""Build the judge's training examples from a model's candidate orders."""

from sentorder.pipeline.job import folder, run
from sentorder.reranking.judge_examples import build_judge_examples

model = folder(snakemake.input.model)
splits = folder(snakemake.input.train)
run(snakemake, build_judge_examples, model, splits, snakemake.params.precision)
