"""Update the code hash of each shipped result, so that it stays in use after a harmless edit."""

from pathlib import Path

from sentorder.pipeline.job import job_logging
from sentorder.pipeline.shipped import accept_current_code

with job_logging(snakemake):
    for result, fingerprint in snakemake.params.fingerprints.items():
        accept_current_code(Path(result), fingerprint)
