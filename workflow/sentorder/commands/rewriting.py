"""How `order` and `insert` give a text back: as records, as lines, whole, or as a diff."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TextIO

from sentorder.commands.output import Output, check_printable
from sentorder.inputs.editing import difference
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.language import known_part
from sentorder.inputs.passages import FileContents, Passage
from sentorder.inputs.reading import read
from sentorder.scoring.loading import languages_of
from sentorder.support.errors import InputError
from sentorder.text.labels import label_indices

Form = Literal["json", "diff", "whole", "lines"]


def read_for_editing(
    path: Path,
    reading: ReadOptions,
    model: str | None,
    any_language: bool,
    output: Output,
    diff: bool,
    has_remarks: bool = False,
) -> tuple[FileContents, Form]:
    """Refuse now, before a model is loaded, whatever cannot be read or given back."""
    contents = read(UserFile(path, reading, is_worked_on=True))
    output.protect(model)
    form = form_of(contents, output, diff, has_remarks)
    contents.check_limits()
    return known_part(contents, languages_of(model, any_language)), form


def form_of(contents: FileContents, output: Output, diff: bool, has_remarks: bool) -> Form:
    """A file is replaced only by its own bytes, with its units moved."""
    file, as_json = contents.file, output.is_json
    check_diff(contents, diff, as_json)
    if as_json or diff or has_remarks or file.is_table:
        output.protect(file.path)
    if as_json:
        return "json"
    if has_remarks and (diff or contents.page):
        raise InputError("Markdown and --diff have no room for confidence. Add --json.")
    if output.replaces(file.path):
        check_replaceable(contents)
    elif not diff and (has_remarks or not contents.is_draft):
        for passage in contents.passages:
            check_printable(passage.sentences, passage.place)
        return "lines"
    file.encoded(contents.text)
    return "diff" if diff else "whole"


def check_diff(contents: FileContents, diff: bool, as_json: bool) -> None:
    if diff and as_json:
        raise InputError("--diff and --json both say what to print. Drop one.")
    if diff and (file := contents.file).is_table:
        raise InputError(f"--diff is for text, and {file} is {file.kind}. Use --json.")


def check_replaceable(contents: FileContents) -> None:
    if contents.file.decoded.is_guess:
        raise InputError(
            f"The encoding of {contents.file} is a guess, and if it is wrong the text would be "
            "lost. Name it with --encoding, or name another --output."
        )
    for passage in contents.passages:
        if passage.answer and not label_indices(passage.sentences):
            raise InputError(
                f"{passage.place}: its answer counts the lines as they stand, and would be lost. "
                "Name another --output."
            )


def write_lines(stream: TextIO, passage: Passage, lines: Sequence[str], is_first: bool) -> None:
    gap = [] if is_first else [""]
    stream.writelines(f"{line}\n" for line in (*gap, *passage.heading, *lines, *passage.footer))


def write_text(
    stream: TextIO, contents: FileContents, text: str, form: Form, output: Output
) -> None:
    """It goes out in the encoding that it came in, and never over what was saved meanwhile."""
    file = contents.file
    if output.path and output.replaces(file.path) and output.path.read_bytes() != file.content:
        raise InputError(f"{file} was edited meanwhile, and is left as it is. Run this again.")
    stream.flush()
    stream.buffer.write(difference(file, text) if form == "diff" else file.encoded(text))
