"""A folder of Markdown: a section is a heading and the prose up to the next one."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.records import Source
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.folders import markdown_under
from sentorder.inputs.markdown.sections import sections
from sentorder.inputs.reading import page_of
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel


class Options(SettingsModel):
    encoding: str | None = None


def read_sections(files: dict[str, Path], options: Options) -> Iterator[Source]:
    reading = ReadOptions(kind="markdown", encoding=options.encoding)
    for role, root in files.items():
        if not (paths := [root] if root.is_file() else sorted(markdown_under(root))):
            raise InputError(f"{root} holds no .md file. Name a folder of Markdown.")
        for path in paths:
            name = (role / path.relative_to(root)).as_posix()
            for number, (title, text) in enumerate(sections(page_of(UserFile(path, reading)))):
                yield Source(f"{name}#{number}", name, [text], [title])
