"""Read Markdown pages from folders or tar archives, divided into passages as `check` does it."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupSplitOptions, read_tar_texts
from sentorder.inputs.encoding import decode_text
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.folders import find_markdown_files
from sentorder.inputs.kinds import MARKDOWN_SUFFIXES
from sentorder.inputs.markdown.passages import markdown_contents
from sentorder.inputs.reading import parse_markdown_page
from sentorder.text.fingerprint import text_fingerprint


class Options(GroupSplitOptions):
    """The options of the `pages` format, in which each page is one group."""

    folders: tuple[str, ...] = ("",)  # the folders to read in an archive, below its top-level one


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each passage that can be reordered as a document, together with its context.

    Guides often repeat a passage, so only its first occurrence is kept.
    """
    seen_fingerprints = set()
    for role, root in files.items():
        for name, text in read_pages(root, options):
            split = options.split_for_group(f"{role}/{name}")
            file = UserFile.from_text(text, name, ReadOptions(kind="markdown"))
            for passage in markdown_contents(
                file, parse_markdown_page(file), with_steps=True
            ).passages:
                if not passage.can_move:
                    continue
                fingerprint = text_fingerprint("".join(passage.sentences))
                if fingerprint in seen_fingerprints:
                    continue
                seen_fingerprints.add(fingerprint)
                yield Document(
                    f"{role}/{name}#{passage.id}",
                    passage.sentences,
                    split,
                    context=passage.context,
                    first_stays=passage.first_stays,
                    last_stays=passage.last_stays,
                )


def read_pages(root: Path, options: Options) -> list[tuple[str, str]]:
    """Return the relative path and text of each Markdown file in a folder or archive, sorted."""
    if not root.is_dir():
        return read_tar_texts(root, tuple(MARKDOWN_SUFFIXES), options.folders)
    pages = []
    for path in find_markdown_files(root):
        name = path.relative_to(root).as_posix()
        pages.append((name, decode_text(path.read_bytes(), f"{root}, {name}")))
    return sorted(pages)
