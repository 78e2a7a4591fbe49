"""How the graphs of summaries are built."""

from pydantic import Field, PositiveInt

from sentorder.support.schema import SettingsModel


class SummaryGraphs(SettingsModel):
    length: PositiveInt = 4
    max_vertices: PositiveInt | None = None
    duplicate_similarity: float = Field(0.4, gt=0, le=1)
