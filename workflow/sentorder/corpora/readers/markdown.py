"""Read Markdown files for the titles task, with each heading as the gold title of its section."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.sources import Source
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.folders import find_markdown_files
from sentorder.inputs.markdown.sections import iter_page_sections
from sentorder.inputs.reading import parse_markdown_page
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel


class Options(SettingsModel):
    """The options of the `markdown` format. Without an `encoding`, each file's is detected."""

    encoding: str | None = None


def read_sections(files: dict[str, Path], options: Options) -> Iterator[Source]:
    """Yield each section: a heading, and the prose up to the next one. Each file is one group."""
    read_options = ReadOptions(kind="markdown", encoding=options.encoding)
    for role, root in files.items():
        paths = [root] if root.is_file() else sorted(find_markdown_files(root))
        if not paths:
            raise InputError(f"{root} contains no .md file. Give a folder of Markdown files.")
        for path in paths:
            group = (role / path.relative_to(root)).as_posix()
            page = parse_markdown_page(UserFile(path, read_options))
            for index, (title, text) in enumerate(iter_page_sections(page)):
                yield Source(id=f"{group}#{index}", group=group, texts=[text], references=[title])
