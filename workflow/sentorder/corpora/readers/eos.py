"""Read files that have one document per line, with `<eos>` between its sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import SPLITS, Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import collapse_whitespace, split_at_line_ends

EOS_PATTERN = re.compile("<eos>", re.IGNORECASE)


class Options(SettingsModel):
    """The options of the `eos` format, which has none."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each non-blank line as a document. `files` must be keyed by split."""
    for split, path in files.items():
        if split not in SPLITS:
            raise InputError(f"{path} is listed as '{split}'. List it as train, dev or test.")
        text = decode_text(path.read_bytes(), path)
        lines = collapse_whitespace(split_at_line_ends(text))
        if lines and not EOS_PATTERN.search(text):
            raise InputError(
                f"{path} has no <eos>. Put a document on each line, with <eos> between sentences."
            )
        for number, line in enumerate(lines, 1):
            yield Document(f"{split}-{number}", collapse_whitespace(EOS_PATTERN.split(line)), split)
