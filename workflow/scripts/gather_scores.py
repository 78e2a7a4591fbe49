"""Join the parts of a scorer's scores, and copy the counts and the model card beside them."""

import shutil
from pathlib import Path

from sentorder.pipeline.job import path, run
from sentorder.support.parts import join_parquet_files


def gather(out):
    """Write scores.parquet, counts.json and, unless the scores were imported, card.json."""
    join_parquet_files(out, "scores.parquet", list(map(Path, snakemake.input.parts)))
    shutil.copyfile(snakemake.input.counts, out / "counts.json")
    if card := path(snakemake.input.model):
        shutil.copyfile(card, out / "card.json")


run(snakemake, gather)
