"""Read AAN (ACL Anthology Network) abstracts, as in EagleW/ACL_titles_abstracts_dataset.

Each record is a title line and a tokenized abstract line. Blank lines separate the records.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import collapse_whitespace, split_at_line_ends

# The space between two sentences. The tokenizer leaves the period of "e.g." attached, so a ".",
# "?" or "!" that is a token of its own ends a sentence.
SENTENCE_BOUNDARY_PATTERN = re.compile(
    r"(?<= [.?!]) (?![)\]'.,?!])"  # after that token, unless more punctuation follows
    r"|(?<= [.?!] [)\]]) "  # after that token and a closing bracket
    r"|(?<= [.?!] '') "  # after that token and a closing quote
)


class Options(SettingsModel):
    """The options of the `aan` format, which has none."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each abstract, without its title, as a training document."""
    for role, path in files.items():
        lines = split_at_line_ends(decode_text(path.read_bytes(), path))
        groups = groupby(enumerate(lines, 1), key=lambda numbered: bool(numbered[1].strip()))
        records = (list(group) for has_text, group in groups if has_text)
        for number, record in enumerate(records, 1):
            if len(record) > 2:
                line_number, _ = record[2]
                raise InputError(
                    f"{path}, line {line_number}: a record is a title line and an abstract line. "
                    "Put a blank line between records."
                )
            abstract = " ".join(collapse_whitespace(line for _, line in record[1:]))
            sentences = collapse_whitespace(SENTENCE_BOUNDARY_PATTERN.split(abstract))
            yield Document(f"{role}-{number}", sentences)
