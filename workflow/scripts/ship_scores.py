from pathlib import Path

from sentorder.pipeline.job import logged
from sentorder.pipeline.shipped import ship

with logged(snakemake):
    for result, fingerprint in snakemake.params.fingerprints.items():
        ship(Path(result), fingerprint)
