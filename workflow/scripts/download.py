from pathlib import Path

from sentorder.corpora.download import download
from sentorder.pipeline.job import run

params = snakemake.params
mirror = params.mirror.value and params.mirror.value.expanduser()
run(snakemake, download, params.files.value, mirror, Path("data/first-seen"))
