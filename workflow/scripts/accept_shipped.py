from pathlib import Path

from sentorder.pipeline.job import logged
from sentorder.pipeline.shipped import accept

with logged(snakemake):
    for result, fingerprint in snakemake.params.fingerprints.items():
        accept(Path(result), fingerprint)
