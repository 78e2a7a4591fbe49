"""Read Markdown files for the titles task, with each heading as the gold title of its section."""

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
    """The options of the `markdown` format. Without an `encoding`, each file's is detected."""

    encoding: str | None = None


def read_sections(files: dict[str, Path], options: Options) -> Iterator[Source]:
    """Yield each section: a heading, and the prose up to the next one. Each file is one group."""
    read_options = ReadOptions(kind="markdown", encoding=options.encoding)
    for role, root in files.items():
        paths = [root] if root.is_file() else sorted(markdown_under(root))
        if not paths:
            raise InputError(f"{root} contains no .md file. Give a folder of Markdown files.")
        for path in paths:
            group = (role / path.relative_to(root)).as_posix()
            page = page_of(UserFile(path, read_options))
            for index, (title, text) in enumerate(sections(page)):
                yield Source(id=f"{group}#{index}", group=group, texts=[text], references=[title])
