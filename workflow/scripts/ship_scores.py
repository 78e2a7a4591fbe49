"""Copy results, with their provenance, to data/shipped/."""

from pathlib import Path

from sentorder.pipeline.job import job_logging
from sentorder.pipeline.shipped import ship_result

with job_logging(snakemake):
    for result, fingerprint in snakemake.params.fingerprints.items():
        ship_result(Path(result), fingerprint)
