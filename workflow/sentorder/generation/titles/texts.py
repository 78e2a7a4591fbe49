"""Read the texts to be titled from a user's file."""

from sentorder.generation.titles.prose import strip_non_prose
from sentorder.generation.words import content_words
from sentorder.inputs.file import UserFile
from sentorder.inputs.markdown.sections import iter_page_sections
from sentorder.inputs.reading import parse_markdown_page, read_user_file
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_TITLE_CHARACTERS


def read_title_inputs(file: UserFile, by_section: bool) -> list[tuple[str, str]]:
    """Return a (source name, text) pair for each title that a file should get.

    A table, or a file with a stated layout, gets a title for each record. Any other file gets one
    title, or with `by_section` one for each Markdown section. A text has one block on each line.

    Sections and passages without prose are left out. `InputError` is raised if none remain.
    """
    if not file.is_table:
        check_text_length(file.text, file)
    if file.is_table or file.read_options.layout:
        if by_section:
            raise InputError(
                "--sections applies only to Markdown. Remove it, or remove --layout or --format."
            )
        return read_record_texts(file)
    if by_section or file.kind == "markdown":
        parts = list(iter_page_sections(parse_markdown_page(file)))
    else:
        passage_texts = (" ".join(passage.sentences) for passage in read_user_file(file).passages)
        parts = [("", " ".join(text.split())) for text in passage_texts]
    parts = [(heading, text) for heading, text in parts if has_prose(text)]
    if not parts:
        raise InputError(f"{file} has no prose to take a title from. Give a file with sentences.")
    if not by_section:
        return [(str(file), "\n".join(text for _, text in parts))]
    return [(f"{file}: {heading}" if heading else str(file), text) for heading, text in parts]


def read_record_texts(file: UserFile) -> list[tuple[str, str]]:
    """Return a (source name, text) pair for each record of a file. All must have prose."""
    records = [
        (f"{file}: {passage.id}", " ".join(passage.sentences))
        for passage in read_user_file(file).passages
    ]
    for source, text in records:
        check_text_length(text, source)
        if not has_prose(text):
            raise InputError(f"{source} has no prose to take a title from. Remove it.")
    return records


def has_prose(text: str) -> bool:
    """Return whether a text has a content word outside its math and code."""
    return bool(content_words(strip_non_prose(text)))


def check_text_length(text: str, source: object) -> None:
    """Raise an InputError that names `source` if a text is too long to be titled."""
    if len(text) > MAX_TITLE_CHARACTERS:
        raise InputError(
            f"{source} has {len(text):,} characters, and the limit is {MAX_TITLE_CHARACTERS:,}. "
            "Split it into shorter texts."
        )
