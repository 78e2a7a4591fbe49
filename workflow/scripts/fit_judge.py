"""Copy a model, and train its judge."""

from sentorder.pipeline.job import folder, run
from sentorder.reranking.judge_training import fit_judge
from sentorder.reranking.settings import JudgeTraining, RerankSettings

inputs = snakemake.input
rerank = RerankSettings.from_rule_params(snakemake.params.rerank)
checkpoint_steps = snakemake.resources.checkpoint_steps
settings = JudgeTraining(**snakemake.params.settings, checkpoint_steps=checkpoint_steps)
folders = map(folder, (inputs.model, inputs.examples, inputs.train))
run(snakemake, fit_judge, *folders, rerank, settings)
