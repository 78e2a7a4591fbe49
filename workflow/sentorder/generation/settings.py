"""The settings of summary graphs, and the folders of the fitted models that the package ships."""

from pathlib import Path

from pydantic import Field, PositiveInt

from sentorder.support.schema import SettingsModel

FITTED_FOLDER = Path(__file__).parent / "fitted"
ARTICLES_MODEL = FITTED_FOLDER / "headlines"  # the phrase model that titles a whole text
SECTIONS_MODEL = FITTED_FOLDER / "cp_algorithms"  # the phrase model that titles Markdown sections
REVIEWS_MODEL = FITTED_FOLDER / "amazon"  # the summary model


class SummaryGraphSettings(SettingsModel):
    """The length of a summary, and how its graph of candidate sentences is built."""

    length: PositiveInt = 4  # in sentences
    max_vertices: PositiveInt | None = None
    # Sentences with at least this cosine similarity are duplicates, and a summary takes only one.
    duplicate_similarity: float = Field(0.4, gt=0, le=1)
