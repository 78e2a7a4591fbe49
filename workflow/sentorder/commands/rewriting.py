"""Read a file that a command will edit, choose the form of the output, and write the result."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TextIO

from sentorder.commands.output import Output, require_single_lines
from sentorder.inputs.editing import make_unified_diff
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.language import drop_foreign_passages
from sentorder.inputs.passages import FileContents, Passage
from sentorder.inputs.reading import read_user_file
from sentorder.scoring.loading import model_languages
from sentorder.support.errors import InputError
from sentorder.text.labels import label_ranks

# JSON records, a unified diff, the whole edited file, or one unit per line.
OutputForm = Literal["json", "diff", "whole", "lines"]


def read_for_editing(
    path: Path,
    read_options: ReadOptions,
    model: str | None,
    any_language: bool,
    output: Output,
    diff: bool,
    shows_confidence: bool = False,
) -> tuple[FileContents, OutputForm]:
    """Read a file, and return its contents and the form of the output.

    Input that cannot be read or written back is refused here, before a model is loaded. A draft's
    passages in a language that the model does not know are left out of the contents.
    """
    contents = read_user_file(UserFile(path, read_options, units_will_move=True))
    output.refuse_overwriting(model)
    form = choose_output_form(contents, output, diff, shows_confidence)
    contents.check_limits()
    return drop_foreign_passages(contents, model_languages(model, any_language)), form


def choose_output_form(
    contents: FileContents, output: Output, diff: bool, shows_confidence: bool
) -> OutputForm:
    """Return the form of the output, or raise an error if the flags do not suit the file.

    Without `--json` or `--diff`, a draft (Markdown or prose) or a file edited in place is written
    `whole`, and anything else as `lines`, as is any output that shows confidence. Only `whole` may
    overwrite the input, because it loses none of its bytes.
    """
    file = contents.file
    require_diffable(contents, diff, output.is_json)
    if output.is_json or diff or shows_confidence or file.is_table:
        output.refuse_overwriting(file.path)
    if output.is_json:
        return "json"
    if shows_confidence and (diff or contents.page):
        raise InputError("Confidence cannot be shown in Markdown or in a diff. Use --json.")
    if output.overwrites(file.path):
        require_editable_in_place(contents)
    elif not diff and (shows_confidence or not contents.is_draft):
        for passage in contents.passages:
            require_single_lines(passage.sentences, passage.place)
        return "lines"
    file.encode_text(contents.text)  # raises an error now if the text cannot be encoded again
    return "diff" if diff else "whole"


def require_diffable(contents: FileContents, diff: bool, as_json: bool) -> None:
    """Raise an error if `--diff` is combined with JSON output or with a table as input."""
    if diff and as_json:
        raise InputError("--diff cannot be used with --json. Drop one.")
    file = contents.file
    if diff and file.is_table:
        raise InputError(f"--diff works only on text, and {file} is {file.kind}. Use --json.")


def require_editable_in_place(contents: FileContents) -> None:
    """Raise an error if editing the file in place could corrupt its text or its answer lines.

    That is so if its encoding was guessed, or if a passage's answer line gives the gold order by
    position and not by label.
    """
    if contents.file.decoded.is_guess:
        raise InputError(
            f"The encoding of {contents.file} is a guess, and if it is wrong the text would be "
            "lost. Name it with --encoding, or name another --output."
        )
    for passage in contents.passages:
        if passage.answer and not label_ranks(passage.sentences):
            raise InputError(
                f"{passage.place}: the answer refers to the lines by their current positions, and "
                "would be lost. Name another --output."
            )


def write_lines(stream: TextIO, passage: Passage, lines: Sequence[str], is_first: bool) -> None:
    """Write `lines` between a passage's heading and footer, with a blank line between passages."""
    if not is_first:
        stream.write("\n")
    stream.writelines(f"{line}\n" for line in (*passage.heading, *lines, *passage.footer))


def write_edited_text(
    stream: TextIO, contents: FileContents, text: str, form: OutputForm, output: Output
) -> None:
    """Write the edited text, whole or as a diff, in the encoding of the input file.

    It refuses to overwrite the input if that has changed on disk since it was read.
    """
    file = contents.file
    if output.path and output.overwrites(file.path) and output.path.read_bytes() != file.content:
        raise InputError(f"{file} was edited during the run, and is left as it is. Run this again.")
    stream.flush()
    stream.buffer.write(make_unified_diff(file, text) if form == "diff" else file.encode_text(text))
