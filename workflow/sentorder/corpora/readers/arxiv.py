"""Read arXiv abstracts from a tar archive of Markdown blog posts."""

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

# The text from a heading such as "##### Abstract" up to the next heading or the end of the post.
ABSTRACT_PATTERN = re.compile(
    r"^#+ Abstract\s*$(.*?)(?=^#+ |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE
)
# The id, such as "1901.01234" or "cs/0101001", in a line like "[https://arxiv.org/abs/ID](...)".
ARXIV_ID_PATTERN = re.compile(r"^\[.*arxiv\.org/(?:abs|pdf)/((?:[a-z.-]+/)?[\d.]+\d)", re.MULTILINE)
# Only common HTML tags are removed, because in TeX a "<" is as likely to mean "less than".
HTML_TAG_PATTERN = re.compile(r"<a\s+href=[^<>]*>|</?(?:a|p|br|i|b|em|sub|sup)/?>")


class Options(SettingsModel):
    """The options of the `arxiv` format, which has none."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each abstract as a training document. A paper that is posted twice is read once."""
    for path in files.values():
        abstracts = {}
        for name, post in sorted(read_posts(path)):
            abstract = ABSTRACT_PATTERN.search(post)
            if not abstract:
                continue
            link = ARXIV_ID_PATTERN.search(post, abstract.end())
            paper_id = link[1] if link else name
            abstracts[paper_id] = html.unescape(HTML_TAG_PATTERN.sub("", abstract[1]))
        if not abstracts:
            raise InputError(f"{path} has no post with an Abstract under _posts/. Fetch it again.")
        for paper_id, text in abstracts.items():
            yield Document(paper_id, split_sentences(text))


def read_posts(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the stem and the text of each file under a `_posts` folder in a tar archive."""
    with tarfile.open(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            if "_posts" not in name.parts:
                continue
            if file := archive.extractfile(member):
                yield name.stem, decode_text(file.read(), f"{path}: {name}")
