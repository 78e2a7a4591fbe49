"""Pages of Markdown, in folders or tar archives. A document is a passage that `check` reads."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document, letters
from sentorder.corpora.groups import GroupShares, archived
from sentorder.inputs.encoding import decode_text
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.folders import markdown_under
from sentorder.inputs.kinds import MARKDOWN_SUFFIXES
from sentorder.inputs.markdown.passages import markdown_contents
from sentorder.inputs.reading import page_of


class Options(GroupShares):
    folders: tuple[str, ...] = ("",)  # of an archive, below its top one


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    seen = set()  # guides repeat themselves
    for role, root in files.items():
        for name, content in sorted(pages_in(root, options)):
            text, split = (
                decode_text(content, f"{root}, {name}"),
                options.split_of(f"{role}/{name}"),
            )
            file = UserFile.holding(text, name, ReadOptions(kind="markdown"))
            for passage in markdown_contents(file, page_of(file), with_steps=True).passages:
                if passage.can_move and (key := letters("".join(passage.sentences))) not in seen:
                    seen.add(key)
                    yield Document(
                        f"{role}/{name}#{passage.id}",
                        passage.sentences,
                        split,
                        context=passage.context,
                        first_stays=passage.first_stays,
                        last_stays=passage.last_stays,
                    )


def pages_in(root: Path, options: Options) -> Iterator[tuple[str, bytes]]:
    if root.is_dir():
        yield from ((p.relative_to(root).as_posix(), p.read_bytes()) for p in markdown_under(root))
    else:
        pages = archived(root, tuple(MARKDOWN_SUFFIXES))
        yield from (page for page in pages if page[0].startswith(options.folders))
