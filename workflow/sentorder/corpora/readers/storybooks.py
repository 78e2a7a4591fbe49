"""An archive of Pratham's storybooks. A document is a run of a story's sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupShares, archived
from sentorder.inputs.encoding import decode_text
from sentorder.text.sentences import lines_of, split_sentences, tidy

PAGE_BREAK = re.compile(r"^##\s*$", re.MULTILINE)


class Options(GroupShares):
    folder: str = "en/"


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files.values():
        for name, content in sorted(archived(path, (".md",))):
            if name.startswith(options.folder):
                # The title comes before the first page, and the last has the credits.
                pages = PAGE_BREAK.split(decode_text(content, f"{path}, {name}"))[1:-1]
                texts = (" ".join(tidy(lines_of(page))) for page in pages)
                yield from options.runs_of(name, [s for t in texts for s in split_sentences(t)])
