"""Build the judge's training examples from a model's candidate orders."""

from sentorder.pipeline.job import folder, run
from sentorder.reranking.judge_examples import build_judge_examples
from sentorder.reranking.settings import RerankSettings

settings = RerankSettings.from_rule_params(snakemake.params.settings)
run(
    snakemake,
    build_judge_examples,
    folder(snakemake.input.model),
    folder(snakemake.input.train),
    settings,
)
