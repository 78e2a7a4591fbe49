import shutil

from sentorder.pipeline.job import run

run(snakemake, lambda out: shutil.copytree(snakemake.input.local, out, dirs_exist_ok=True))
