"""News Articles as sections: an article's text under its headline."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.readers.news import read_articles
from sentorder.corpora.records import Source
from sentorder.support.schema import SettingsModel


class Options(SettingsModel):
    pass


def read_sections(files: dict[str, Path], options: Options) -> Iterator[Source]:
    for article in read_articles(files):
        yield Source(article.id, article.id, [article.text], [article.title])
