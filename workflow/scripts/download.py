"""Download the files of a corpus, and verify their hashes."""

import os
from pathlib import Path

from sentorder.corpora.download import download
from sentorder.corpora.settings import File, expand_manifest
from sentorder.pipeline.job import folder, run

files = [member for file in snakemake.params.files for member in expand_manifest(File(**file))]
mirror = os.getenv("SENTORDER_MIRROR")
mirror_folder = Path(mirror).expanduser() if mirror else None
# Files of an earlier download are reused if their hashes are still right.
previous_download = folder(snakemake.output.record)
run(snakemake, download, files, mirror_folder, Path("data/first-seen"), previous_download)
