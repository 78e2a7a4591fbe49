"""arXiv abstracts, from an archive of Markdown posts. A paper that is posted twice is read once."""

import html
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from sentorder.corpora.documents import Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import split_sentences

ABSTRACT = re.compile(r"^#+ Abstract\s*$(.*?)(?=^#+ |\Z)", re.M | re.S | re.I)
NUMBER = re.compile(r"^\[.*arxiv\.org/(?:abs|pdf)/((?:[a-z.-]+/)?[\d.]+\d)", re.M)
# In TeX, a < is as likely to mean "less than".
TAG = re.compile(r"<a\s+href=[^<>]*>|</?(?:a|p|br|i|b|em|sub|sup)/?>")


class Options(SettingsModel):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files.values():
        papers = {}
        for name, post in sorted(posts(path)):
            if abstract := ABSTRACT.search(post):
                number = NUMBER.search(post, abstract.end())
                papers[number[1] if number else name] = html.unescape(TAG.sub("", abstract[1]))
        if not papers:
            raise InputError(f"{path} has no post with an Abstract under _posts/. Fetch it again.")
        yield from (Document(number, split_sentences(text)) for number, text in papers.items())


def posts(path: Path) -> Iterator[tuple[str, str]]:
    with tarfile.open(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            if "_posts" in name.parts and (file := archive.extractfile(member)):
                yield name.stem, decode_text(file.read(), f"{path}: {name}")
