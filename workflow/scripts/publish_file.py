from pathlib import Path

from sentorder.pipeline.job import logged
from sentorder.pipeline.publishing import Publication, publish_file

result, name = Path(snakemake.input.result), snakemake.wildcards.file
if snakemake.wildcards.root == "results":
    logged(snakemake, publish_file, result, name, Path(snakemake.output.file))
else:
    publication = Publication(snakemake.wildcards.experiment, name.partition("/")[0])
    logged(snakemake, publication.publish, [result], False)
