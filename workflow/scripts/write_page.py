from pathlib import Path

from sentorder.pipeline.job import run
from sentorder.report.page import read_section, write_page

sections = [read_section(Path(folder)) for folder in snakemake.input.sections]
run(snakemake, write_page, snakemake.params.heading, sections, snakemake.params.split)
