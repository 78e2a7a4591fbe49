"""Wikipedia as WikiExtractor writes it: `<doc>` elements, each a title and a paragraph a line."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import Field

from sentorder.corpora.documents import Document, hash_uniform
from sentorder.corpora.groups import GroupShares, files_under
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.text.sentences import lines_of, split_sentences, tidy

ARTICLE = re.compile(r'<doc id="([^"]+)"[^>]*>(.*?)</doc>', re.DOTALL | re.IGNORECASE)
FEWEST_PARAGRAPH_WORDS = 10  # a shorter line is a heading
LONGEST_RUN = 6


class Options(GroupShares):
    units: Literal["sentences", "paragraphs", "section"] = "sentences"
    min_units: int = Field(3, ge=2, le=LONGEST_RUN)


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files_under(files):
        if not (articles := ARTICLE.findall(decode_text(path.read_bytes(), path))):
            raise InputError(f'{path} has no <doc id="…"> element. Give WikiExtractor\'s output.')
        for article, text in articles:
            for number, units in enumerate(documents_of(article, text, options)):
                if len(units) >= options.min_units:
                    yield Document(f"{article}-{number}", units, options.split_of(article))


def documents_of(article: str, text: str, options: Options) -> Iterator[list[str]]:
    lines = tidy(lines_of(text))[1:]
    for paragraphs in (list(run) for is_kept, run in groupby(lines, is_paragraph) if is_kept):
        if options.units == "sentences":
            yield from map(split_sentences, paragraphs)
        elif options.units == "section":
            yield [sentence for paragraph in paragraphs for sentence in split_sentences(paragraph)]
        else:
            lengths = range(options.min_units, LONGEST_RUN + 1)
            yield paragraphs[
                : lengths[int(hash_uniform("run", article, paragraphs[0]) * len(lengths))]
            ]


def is_paragraph(line: str) -> bool:
    return len(line.split()) >= FEWEST_PARAGRAPH_WORDS
