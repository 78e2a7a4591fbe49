from pathlib import Path

from sentorder.pipeline.job import logged
from sentorder.pipeline.publishing import Publication

publication = Publication(snakemake.wildcards.experiment, snakemake.wildcards.folder)
logged(snakemake, publication.publish, list(map(Path, snakemake.input.results)))
