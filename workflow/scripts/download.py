import os
from pathlib import Path

from sentorder.corpora.download import download
from sentorder.corpora.settings import File, members
from sentorder.pipeline.job import folder, run

files = [member for file in snakemake.params.files for member in members(File(**file))]
mirror = os.getenv("SENTORDER_MIRROR")
mirror_folder = Path(mirror).expanduser() if mirror else None
earlier = folder(snakemake.output.record)
run(snakemake, download, files, mirror_folder, Path("data/first-seen"), earlier)
