"""A document a line, with its sentences joined by `<eos>`. Each file's role is its split."""

import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import SPLITS, Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import lines_of, tidy

SEPARATOR = re.compile("<eos>", re.IGNORECASE)


class Options(SettingsModel):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for split, path in files.items():
        if split not in SPLITS:
            raise InputError(f"{path} is listed as '{split}'. List it as train, dev or test.")
        text = decode_text(path.read_bytes(), path)
        lines = tidy(lines_of(text))
        if lines and not SEPARATOR.search(text):
            raise InputError(
                f"{path} has no <eos>. Put a document on each line, with <eos> between sentences."
            )
        for number, line in enumerate(lines, 1):
            yield Document(f"{split}-{number}", tidy(SEPARATOR.split(line)), split)
