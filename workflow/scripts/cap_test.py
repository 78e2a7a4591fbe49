"""Copy a dataset's splits, with the test split limited to its cap."""

from sentorder.corpora.cap import cap_test
from sentorder.pipeline.job import folder, run

run(snakemake, cap_test, folder(snakemake.input.test), snakemake.params.cap, snakemake.params.long)
