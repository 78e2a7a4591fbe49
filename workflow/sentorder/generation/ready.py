"""The fitted models of titles and summaries that come with the package."""

from pathlib import Path

FITTED = Path(__file__).parent / "fitted"
ARTICLES, SECTIONS, REVIEWS = FITTED / "headlines", FITTED / "cp_algorithms", FITTED / "amazon"
