"""The kinds of file that are read, and those that are named and refused."""

import json
import re
from itertools import islice
from typing import Literal

from sentorder.inputs.answers import ORDER_COLUMNS
from sentorder.inputs.columns import column_name, is_text_column
from sentorder.inputs.layouts import guess_layout
from sentorder.support.errors import InputError

FileKind = Literal["text", "markdown", "jsonl", "csv", "parquet"]
MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdown", ".mdwn", ".mkd", ".mkdn", ".mkdown", ".mdtxt"}
MARKDOWN_SUFFIXES |= {".mdtext", ".mdx", ".mdoc", ".mdc", ".svx", ".myst", ".livemd", ".ronn"}
MARKDOWN_SUFFIXES |= {".rmd", ".rmarkdown", ".qmd", ".jmd", ".pmd"}
SUFFIXES: dict[str, FileKind] = {".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
SUFFIXES |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
SUFFIXES |= dict.fromkeys(MARKDOWN_SUFFIXES, "markdown")

AS_TEXT, AS_CSV = "Export it as plain text or Markdown", "Export it as CSV"
# Each kind's opening bytes, its suffixes if other kinds open alike, its name, and the cure.
BINARIES = (
    (b"PK\3\4", ".docx .docm .dotx", "a Word document", AS_TEXT),
    (b"PK\3\4", ".xlsx .xlsm", "an Excel workbook", AS_CSV),
    (b"PK\3\4", ".pptx", "a PowerPoint presentation", AS_TEXT),
    (b"PK\3\4", ".odt .odp", "an OpenDocument file", AS_TEXT),
    (b"PK\3\4", ".ods .numbers", "a spreadsheet", AS_CSV),
    (b"PK\3\4", ".epub", "an EPUB book", AS_TEXT),
    (b"PK\3\4", "", "an office document or a zip archive", f"{AS_TEXT}, or unpack it"),
    (b"\xd0\xcf\x11\xe0", ".xls", "an Excel workbook", AS_CSV),
    (b"\xd0\xcf\x11\xe0", "", "a Word or other Office document", AS_TEXT),
    (b"%PDF-", "", "a PDF", AS_TEXT),
    (b"{\\rtf", "", "an RTF document", AS_TEXT),
    (b"\x1f\x8b", "", "a gzip archive", "Unpack it"),
)
# Each language's suffixes, and what gives it away under any name.
SOURCES = {
    "LaTeX": (".tex .latex .ltx .rnw .bib .sty", r"^\\(documentclass|usepackage|(sub)*section)\b"),
    "HTML": (".html .htm .xhtml", r"(?i)\A\s*<(!doctype|html)\b"),
    "XML": (".xml .svg .dita", r"\A\s*<\?xml"),
    "reStructuredText": (".rst .rest", r"^\.\. ([\w:-]+::|_[\w -]+:)|\s:\w+:`\S"),
    "AsciiDoc": (
        ".adoc .asciidoc .asc .ad",
        # A block's attributes, a macro, an attribute of the document, or a heading.
        r"^(\[(source|quote|NOTE|TIP|WARNING)[,\]]|\w+::\S*\[.*\] *$|:(toc|doctype|icons):)"
        r"|(\A\s*|\n *\n|\]\]\n)={1,6} [A-Z][^=\n]*$",
    ),
    "Org": (".org", r"(?i)^#\+(\w+:|begin_)"),
    "Typst": (".typ", r"^#(set|show|import) \S+[(:]"),
    "wiki": (".wiki .mediawiki .textile .creole .rdoc", r"^h[1-6]\. \w|^\{\| ?class="),
    "manual page": (".pod .man .roff .texi .texinfo", r"^(=head1|\.TH|@node) "),
    "notebook": (".ipynb", ""),
    "subtitle": (".srt .vtt", ""),
    "configuration": (".yaml .yml .toml .ini", ""),
    "program": (".py .r .js .jsx .ts .tsx .c .h .cpp .java .go .rs .rb .sh .sql .css", r"\A#!/"),
}
NOT_PROSE = ("XML", "notebook", "subtitle", "configuration", "program")
# Files that hold a document's prose in a form that is not read.
DOCUMENT_SUFFIXES = {".docx", ".doc", ".odt", ".rtf", ".dita"}.union(
    *(suffixes.split() for name, (suffixes, _) in SOURCES.items() if name not in NOT_PROSE)
) - {".bib", ".sty"}
SOURCE_OPENING = 10_000
OPENING, LINES_SAMPLED = 200_000, 2000
SURELY_MARKDOWN = re.compile(
    r"""\A\s*(---|\+\+\+)[ ]*\n[\w"-]+[ ]*[:=] | <!--\s*sentorder
    | ^[ >]*(?P<fence>```|~~~)[^`\n]*\n(?s:.){,5000}?^[ >]*(?P=fence)""",
    re.MULTILINE | re.VERBOSE,
)
BLOCK_MARKUP = re.compile(
    r"""\s*(</?[A-Za-z][^<>]*>\s*$ | <!-- | :::+ | \{[%:] | \{\{ | \\begin\{ | \$\$ | \\\[\s*$
    | >[ ] | \|?[ ]*:?-{3,}:?[ ]*\| | \|:?-+:?\| | !!![ ]\w | !\[.*\]\()""",
    re.VERBOSE,
)
PROSE_MARKUP = re.compile(r"^#{1,6} |(?<!`)`[^`']+`|\w\]\(\S+\)|\*\*\w|[.?!] \^[\w-]+ *$")
LINES_A_MARK = 50  # a corpus has a stray mark now and then


def refuse_binary(opening: bytes, file: object) -> None:
    for magic, suffixes, name, cure in BINARIES:
        if opening.startswith(magic) and str(file).lower().endswith(tuple(suffixes.split(" "))):
            raise InputError(f"{file} is {name}, which is not read. {cure}.")


def refuse_source(suffix: str, text: str, file: object) -> None:
    opening = text[:SOURCE_OPENING]
    for name, (suffixes, sign) in SOURCES.items():
        shows = sign and re.search(sign, opening, re.MULTILINE) and "```" not in opening
        if suffix in suffixes.split() or shows:
            raise InputError(
                f"{file} is {name} source, whose markup would be read as sentences. Give its "
                "prose as text or Markdown, or pass --format text."
            )


def kind_of_text(text: str, language: str) -> FileKind:
    """Return the kind of a file whose name does not say."""
    if SURELY_MARKDOWN.search(opening := text[:OPENING]):
        return "markdown"
    if kind := kind_of_json(text):
        return kind
    lines = list(islice(filter(str.strip, opening.split("\n")), LINES_SAMPLED))
    if lines and is_header(lines[0]):
        return "csv"
    marks = sum(bool(BLOCK_MARKUP.match(line)) for line in lines)
    in_prose = sum(bool(PROSE_MARKUP.search(line)) for line in lines)
    if in_prose and guess_layout(text, language).layout == "paragraphs":
        marks += in_prose
    return "markdown" if marks and marks * LINES_A_MARK >= len(lines) else "text"


def kind_of_json(text: str) -> FileKind | None:
    """An object that prose follows is front matter."""
    if not (found := re.match(r'\s*(?=\{\s*"|\[\s*["{[])', text)):
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(text, found.end())
    except (ValueError, RecursionError):
        return "jsonl" if re.match(r'\s*\{\s*"[^"]+"\s*:', text) else None
    if re.compile(r'\s*(\Z|\{\s*"|\[\s*["{[])').match(text, end):
        return "jsonl"
    return "markdown" if isinstance(value, dict) else None


def is_header(line: str) -> bool:
    names = [name.strip(' "') for name in re.split(r"[,;\t]", line[:2000])]
    are_names = all(re.fullmatch(r"([\w-]+( \d+)?)?", name) for name in names)
    is_known = any(is_text_column(name) or column_name(name) in ORDER_COLUMNS for name in names)
    return len(names) > 1 and are_names and is_known
