from pathlib import Path

from sentorder.corpora.cap import cap_test
from sentorder.pipeline.job import run

run(snakemake, cap_test, Path(snakemake.input.splits), snakemake.params.cap, snakemake.params.long)
