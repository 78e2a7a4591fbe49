from pathlib import Path

from sentorder.pipeline.job import logged
from sentorder.report.overview import overview

page = Path(snakemake.output.page)
logged(snakemake, lambda: page.write_text(overview(page.parent, snakemake.params.notes), "utf-8"))
