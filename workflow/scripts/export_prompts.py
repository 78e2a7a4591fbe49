"""Write a split's documents as shuffled prompts, and their gold orders."""

from sentorder.corpora.prompts import export_prompts
from sentorder.pipeline.job import path, run

run(snakemake, export_prompts, path(snakemake.input.split))
