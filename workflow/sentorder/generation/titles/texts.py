"""The texts of a user's file that get a title each."""

from sentorder.generation.titles.prose import prose_of
from sentorder.generation.words import content_words
from sentorder.inputs.file import UserFile
from sentorder.inputs.markdown.sections import sections
from sentorder.inputs.reading import page_of, read
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_TITLE_CHARACTERS


def has_prose(text: str) -> bool:
    return bool(content_words(prose_of(text)))


def texts_of(file: UserFile, by_section: bool) -> list[tuple[str, str]]:
    """Return each text to title, a block a line, behind the name of its source."""

    if not file.is_table:
        check_size(file.text, file)
    if file.is_table or file.reading.layout:
        if by_section:
            raise InputError("--sections is for Markdown. Drop it, or --layout or --format.")
        records = [(f"{file}: {p.id}", " ".join(p.sentences)) for p in read(file).passages]
        for source, text in records:
            check_size(text, source)
            if not has_prose(text):
                raise InputError(f"{source} has no prose to take a title from. Remove it.")
        return records
    if by_section or file.kind == "markdown":
        parts = list(sections(page_of(file)))
    else:
        parts = [("", " ".join(" ".join(p.sentences).split())) for p in read(file).passages]
    if not (parts := [(heading, text) for heading, text in parts if has_prose(text)]):
        raise InputError(f"{file} has no prose to take a title from. Give a file with some.")
    if not by_section:
        return [(str(file), "\n".join(text for _, text in parts))]
    return [(f"{file}: {heading}" if heading else str(file), text) for heading, text in parts]


def check_size(text: str, source: object) -> None:
    if len(text) > MAX_TITLE_CHARACTERS:
        raise InputError(
            f"{source} has {len(text):,} characters, and the limit is {MAX_TITLE_CHARACTERS:,}. "
            "Cut it into shorter texts."
        )
