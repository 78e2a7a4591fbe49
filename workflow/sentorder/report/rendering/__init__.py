"""Write tables and figures as Markdown, CSV, LaTeX, PNG and PDF."""

from typing import NamedTuple


class Origin(NamedTuple):
    """Where a table or a figure came from."""

    experiment: str
    provenance: str  # a sentence that names the commits of the scores
