"""Read the UCI archives of NSF award abstracts, which have one text file per award.

Many abstracts start with a heading (an award number, names, a title, "Abstract") or end with a
separator such as `***`. These are position marks: they reveal which sentence is first or last.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import split_sentences

# The path of an award in the archive, such as "awards_1990/awd_1990_00/a9000006.txt".
AWARD_FILE_PATTERN = re.compile(r"awards_(?P<year>\d{4})/[^/]+/(?P<award>a\d+)\.txt$")
ABSTRACT_START_PATTERN = re.compile(r"^Abstract\s*:", re.MULTILINE)
EMAIL_PATTERN = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")  # such as "a.b@cs.example.edu"

# An award number, such as "9900010", "#99-00010" or "DMS-9900010", but not "$1200000".
AWARD_NUMBER_REGEX = r"(?:\b[A-Z]{2,4}[-/ ]{0,3})?#?(?<![\d$])\d\d-?\d{4,6}(?!\d)"
# A clear sign of a heading: an award number, "project summary", or "abstract" with no word
# directly after it, unlike in "Abstract algebra".
HEADING_SIGN_PATTERN = re.compile(
    rf"{AWARD_NUMBER_REGEX}|(?i:\babstract\b(?! [a-z])|\bproject summary\b)"
)
# A field is a sequence of words separated by single spaces, and the whitespace after it. Two
# spaces stand for a line break, so a field is normally one of the author's lines.
FIELD_PATTERN = re.compile(r"\S+(?: \S+)*\s*")
# A heading that runs into the first sentence, as in "9900010 Baker This project...". Every part
# of it is optional.
RUN_IN_HEADING_PATTERN = re.compile(
    r"^(?:\S+\.doc\s+)?"  # a file name
    r"(?:(?i:abstract)\W+(?=[A-Z\d]))?"  # "Abstract: "
    rf"(?:[A-Z][\w'-]+ (?={AWARD_NUMBER_REGEX}))?"  # a surname before the award number
    rf"(?:{AWARD_NUMBER_REGEX}\W+"  # the award number
    # A surname after the award number, unless the word is one that commonly starts a sentence.
    r"(?:(?!(?:The|This|An?|In|Dr|Professor)\b)[A-Z][\w'-]+ +(?=[A-Z]))?)?"
)
# "***", "* * *" or "%%%" anywhere, and "//" or any run of "*", "%" and "@" at the end.
SEPARATOR_PATTERN = re.compile(r"\*(?: ?\*){2,}|%(?: ?%){2,}|(?://|[*%@]+)\s*$")
MAX_HEADING_WORDS = 16  # in one field


class Options(SettingsModel):
    """The options of the `nsf` format."""

    strip_marks: bool = True  # remove the position marks
    tenth: bool = False  # only awards whose number ends in 0, with e-mail addresses masked


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each award's abstract as a document, assigned to a split by its year.

    The options may remove its position marks, and keep only a tenth of the awards.
    """
    for path in files.values():
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                match = AWARD_FILE_PATTERN.search(name)
                if not match or (options.tenth and not match["award"].endswith("0")):
                    continue
                text = extract_abstract(archive.read(name).decode("latin-1"))
                if options.tenth:
                    text = EMAIL_PATTERN.sub("user@example.org", text)
                unmarked_text = strip_marks(text)
                yield Document(
                    f"{match['year']}/{match['award']}",
                    split_sentences(unmarked_text if options.strip_marks else text),
                    split_for_year(int(match["year"])),
                    marked=unmarked_text != text,
                )


def split_for_year(year: int) -> str:
    """Return "train" for years before 2000, "dev" for 2000, and "test" for later years."""
    if year < 2000:
        return "train"
    if year == 2000:
        return "dev"
    return "test"


def extract_abstract(award: str) -> str:
    """Return an award's abstract on one line, with two spaces wherever its author broke a line.

    Return "" if the abstract is missing, or is "Not Available".
    """
    start = ABSTRACT_START_PATTERN.search(award)
    if not start:
        return ""
    text = award[start.end() :]
    # Control characters other than CR and LF, and the no-break space.
    text = re.sub(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\xa0]", " ", text)
    # The author's line breaks have a CR, and the archive's own are a bare LF.
    text = re.sub(r"\r\n?", "\r", text)
    # The archive indents the next line by 14 spaces, and pads the lines of old awards with more.
    text = re.sub(r"(?: {3,})?\n {0,14}", " ", text)
    text = text.replace("\r", "  ").strip()
    if text.lower().rstrip(".").split() == ["not", "available"]:
        return ""
    return text


def strip_marks(text: str) -> str:
    """Remove an abstract's position marks: its heading, and separators such as `***`.

    The heading is the leading fields that do not look like prose. They are removed only if they
    contain a clear sign of a heading, such as an award number.
    """
    fields = FIELD_PATTERN.findall(text)
    body_start = 0
    while body_start < len(fields) and is_heading_field(fields[body_start]):
        body_start += 1
    # Stray double spaces also cut the first sentence into fields, so the body must not be allowed
    # to start with a lowercase letter.
    while 0 < body_start < len(fields) and fields[body_start][0].islower():
        body_start -= 1
    heading = " ".join(field.strip() for field in fields[:body_start])
    if HEADING_SIGN_PATTERN.search(heading):
        text = "".join(fields[body_start:])
    text = RUN_IN_HEADING_PATTERN.sub("", text, count=1)
    return SEPARATOR_PATTERN.sub(" ", text).strip()


def is_heading_field(field: str) -> bool:
    """Return whether a field looks like part of a heading: short, with few lowercase words."""
    words = field.split()
    if len(words) > MAX_HEADING_WORDS:
        return False
    prose_words = [word for word in words if len(word) > 3 and word.islower()]
    if HEADING_SIGN_PATTERN.search(field):
        return len(prose_words) <= 2
    starts_sentence = words[0] in {"The", "This", "A", "An", "In"} and len(words) < 4
    return not prose_words and not starts_sentence
