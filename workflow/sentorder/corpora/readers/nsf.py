"""UCI's NSF archives: an award a file, split by year, with the marks of position removed."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import split_sentences

AWARD_FILE = re.compile(r"awards_(?P<year>\d{4})/[^/]+/(?P<award>a\d+)\.txt$")
ABSTRACT_START = re.compile(r"^Abstract\s*:", re.MULTILINE)
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")

NUMBER = r"(?:\b[A-Z]{2,4}[-/ ]{0,3})?#?(?<![\d$])\d\d-?\d{4,6}(?!\d)"
MARK = re.compile(rf"{NUMBER}|(?i:\babstract\b(?! [a-z])|\bproject summary\b)")
FIELD = re.compile(r"\S+(?: \S+)*\s*")
RUN_IN_HEADING = re.compile(
    rf"^(?:\S+\.doc\s+)?(?:(?i:abstract)\W+(?=[A-Z\d]))?(?:[A-Z][\w'-]+ (?={NUMBER}))?"
    rf"(?:{NUMBER}\W+(?:(?!(?:The|This|An?|In|Dr|Professor)\b)[A-Z][\w'-]+ +(?=[A-Z]))?)?"
)
RULE = re.compile(r"\*(?: ?\*){2,}|%(?: ?%){2,}|(?://|[*%@]+)\s*$")


class Options(SettingsModel):
    strip_marks: bool = True
    tenth: bool = False  # only awards whose number ends in 0, with e-mail addresses masked


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files.values():
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                found = AWARD_FILE.search(name)
                if not found or (options.tenth and not found["award"].endswith("0")):
                    continue
                text = abstract_of(archive.read(name).decode("latin-1"))
                if options.tenth:
                    text = EMAIL.sub("user@example.org", text)
                stripped = strip_marks(text)
                yield Document(
                    f"{found['year']}/{found['award']}",
                    split_sentences(stripped if options.strip_marks else text),
                    split_of(int(found["year"])),
                    marked=stripped != text,
                )


def split_of(year: int) -> str:
    return "train" if year < 2000 else "dev" if year == 2000 else "test"


def abstract_of(award: str) -> str:
    """Return the abstract on one line, with two spaces wherever its author broke a line."""
    start = ABSTRACT_START.search(award)
    text = award[start.end() :] if start else ""
    text = re.sub(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\xa0]", " ", text)
    text = re.sub(r"\r\n?", "\r", text)
    # The archive indents its own line breaks by 14 spaces, and pads old lines with many more.
    text = re.sub(r"(?: {3,})?\n {0,14}", " ", text).replace("\r", "  ").strip()
    return "" if text.lower().rstrip(".").split() == ["not", "available"] else text


def strip_marks(text: str) -> str:
    """Remove the heading (award number, names, title, "Abstract") and rules such as `***`."""
    fields = FIELD.findall(text)
    length = next((i for i, field in enumerate(fields) if not is_heading(field)), len(fields))
    # Stray double spaces also cut the first sentence into fields, which must be given back.
    while length and "".join(fields[length : length + 1])[:1].islower():
        length -= 1
    if MARK.search(" ".join(field.strip() for field in fields[:length])):
        text = "".join(fields[length:])
    return RULE.sub(" ", RUN_IN_HEADING.sub("", text, count=1)).strip()


def is_heading(field: str) -> bool:
    words = field.split()
    prose = [word for word in words if len(word) > 3 and word.islower()]
    if MARK.search(field):
        return len(prose) <= 2 and len(words) <= 16
    starts_sentence = words[0] in {"The", "This", "A", "An", "In"} and len(words) < 4
    return not prose and not starts_sentence and len(words) <= 16
