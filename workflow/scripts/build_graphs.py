"""Build the selection graphs of one split of a titles or summaries dataset."""

from sentorder.generation.summaries import cases as summaries
from sentorder.generation.titles import cases as titles
from sentorder.pipeline.job import folder, path, run

split = path(snakemake.input.split)
model = folder(snakemake.input.model)
if transitions := folder(snakemake.input.transitions):
    run(snakemake, summaries.write_graphs, split, model, transitions)
else:
    run(snakemake, titles.write_graphs, split, model, **snakemake.params.caps)
