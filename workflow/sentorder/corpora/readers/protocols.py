"""An archive of lab protocols: a title, and then a step a line. A document is a run of steps."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupShares, archived
from sentorder.inputs.encoding import decode_text
from sentorder.text.sentences import lines_of, tidy


class Options(GroupShares):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files.values():
        for name, content in sorted(archived(path, (".txt",))):
            lines = tidy(lines_of(decode_text(content, f"{path}, {name}")))
            yield from options.runs_of(name, lines[1:])
