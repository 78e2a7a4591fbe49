import shutil

from sentorder.pipeline.job import path, run

run(snakemake, lambda out: shutil.copytree(path(snakemake.input.local), out, dirs_exist_ok=True))
