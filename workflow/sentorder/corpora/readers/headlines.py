"""Read the News Articles corpus for the titles task, with each headline as the gold title."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.readers.news import read_articles
from sentorder.corpora.sources import Source
from sentorder.support.schema import SettingsModel


class Options(SettingsModel):
    """The options of the `headlines` format, which has none."""


def read_sections(files: dict[str, Path], options: Options) -> Iterator[Source]:
    """Yield each article as one section, in a group of its own."""
    for article in read_articles(files):
        yield Source(
            id=article.id, group=article.id, texts=[article.text], references=[article.title]
        )
