"""Read Wikipedia articles as WikiExtractor writes them.

Each article is a `<doc>` element that has a title line, and then one paragraph or heading per line.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import Field

from sentorder.corpora.documents import Document, hash_uniform
from sentorder.corpora.groups import GroupSplitOptions, list_corpus_files
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.text.sentences import collapse_whitespace, split_at_line_ends, split_sentences

# `<doc id="12" title="Owl">text</doc>`. The groups are the id and the text.
ARTICLE_PATTERN = re.compile(r'<doc id="([^"]+)"[^>]*>(.*?)</doc>', re.DOTALL | re.IGNORECASE)
MIN_PARAGRAPH_WORDS = 10  # a shorter line is a heading
MAX_PARAGRAPHS = 6  # in a document whose units are paragraphs


class Options(GroupSplitOptions):
    """The options of the `wikipedia` format, in which each article is one group.

    `units` sets what a document is: the "sentences" of one paragraph, the first few "paragraphs"
    of a section, or all the sentences of a "section".
    """

    units: Literal["sentences", "paragraphs", "section"] = "sentences"
    min_units: int = Field(3, ge=2, le=MAX_PARAGRAPHS)


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Cut each article into documents, and yield those that have at least `min_units` units."""
    for path in list_corpus_files(files):
        articles = ARTICLE_PATTERN.findall(decode_text(path.read_bytes(), path))
        if not articles:
            raise InputError(f'{path} has no <doc id="…"> element. Give WikiExtractor\'s output.')
        for article_id, text in articles:
            split = options.split_for_group(article_id)
            for index, units in enumerate(cut_into_documents(article_id, text, options)):
                if len(units) >= options.min_units:
                    yield Document(f"{article_id}-{index}", units, split)


def cut_into_documents(article_id: str, text: str, options: Options) -> Iterator[list[str]]:
    """Yield the units of each document in an article. No document crosses a heading.

    Depending on `options.units`, a document is a paragraph's sentences, a section's sentences, or a
    random number of a section's first paragraphs.
    """
    lines = collapse_whitespace(split_at_line_ends(text))[1:]  # without the title
    for are_paragraphs, consecutive_lines in groupby(lines, is_paragraph):
        if not are_paragraphs:
            continue
        paragraphs = list(consecutive_lines)
        if options.units == "sentences":
            yield from map(split_sentences, paragraphs)
        elif options.units == "section":
            yield [sentence for paragraph in paragraphs for sentence in split_sentences(paragraph)]
        else:
            lengths = range(options.min_units, MAX_PARAGRAPHS + 1)
            draw = hash_uniform("run", article_id, paragraphs[0])
            length = lengths[int(draw * len(lengths))]
            yield paragraphs[:length]


def is_paragraph(line: str) -> bool:
    """Return whether a line is long enough to be a paragraph, and not a heading."""
    return len(line.split()) >= MIN_PARAGRAPH_WORDS
