"""Generate a title or a summary for each source in a split, with and without reranking."""

from sentorder.evaluation.writing import write_summaries, write_titles
from sentorder.pipeline.job import folder, path, run
from sentorder.reranking.settings import RerankSettings

split = path(snakemake.input.split)
model = folder(snakemake.input.model)
settings = RerankSettings.from_rule_params(snakemake.params.settings)
if transitions := folder(snakemake.input.transitions):
    run(snakemake, write_summaries, split, model, transitions, settings)
else:
    run(snakemake, write_titles, split, model, settings, snakemake.params.caps["max_k"])
