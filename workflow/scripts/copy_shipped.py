import shutil

from sentorder.pipeline.job import folder, run
from sentorder.pipeline.record import Record


def copy(out, shipped):
    for name in Record.read(shipped).files:
        shutil.copyfile(shipped / name, out / name)


run(snakemake, copy, folder(snakemake.input.shipped))
