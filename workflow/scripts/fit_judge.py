"""Copy a model, and train its judge."""

from sentorder.pipeline.job import folder, run
from sentorder.reranking.judge_training import fit_judge
from sentorder.reranking.settings import RerankSettings

model = folder(snakemake.input.model)
examples = folder(snakemake.input.examples)
settings = RerankSettings.from_rule_params(snakemake.params.settings)
run(snakemake, fit_judge, model, examples, settings)
