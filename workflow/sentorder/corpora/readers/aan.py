"""EagleW's ACL file: records of a title line and a tokenised abstract line, then a blank line."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import lines_of, tidy

# A tokeniser leaves the stop of "e.g." attached, so a stop that stands alone ends a sentence.
SENTENCE_END = re.compile(r"(?<= [.?!]) (?![)\]'.,?!])|(?<= [.?!] [)\]]) |(?<= [.?!] '') ")


class Options(SettingsModel):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for role, path in files.items():
        lines = enumerate(lines_of(decode_text(path.read_bytes(), path)), 1)
        groups = groupby(lines, key=lambda line: bool(line[1].strip()))
        records = (list(group) for filled, group in groups if filled)
        for number, record in enumerate(records, 1):
            if len(record) > 2:
                raise InputError(
                    f"{path}, line {record[2][0]}: a record is a title line and an abstract line. "
                    "Put a blank line between records."
                )
            abstract = " ".join(tidy(line for _, line in record[1:]))
            yield Document(f"{role}-{number}", tidy(SENTENCE_END.split(abstract)))
