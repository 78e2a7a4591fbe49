"""Copy the package's ready model into an experiment's models."""

import shutil

from sentorder.pipeline.job import path, run


def copy_folder(out, source):
    shutil.copytree(source, out, dirs_exist_ok=True)


run(snakemake, copy_folder, path(snakemake.input.local))
