"""Copy a result from data/shipped/ into an experiment's data."""

import shutil

from sentorder.pipeline.job import folder, run
from sentorder.pipeline.record import Record


def copy_result(out, shipped):
    """Copy the files that the record in the folder `shipped` lists."""
    for name in Record.read(shipped).files:
        shutil.copyfile(shipped / name, out / name)


run(snakemake, copy_result, folder(snakemake.input.shipped))
