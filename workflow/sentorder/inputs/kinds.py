"""Detect what kind of file an input is, and refuse unsupported formats by name."""

import json
import re
from itertools import islice
from typing import Literal

from sentorder.inputs.answers import ORDER_COLUMNS
from sentorder.inputs.columns import is_text_column, normalize_column_name
from sentorder.inputs.layouts import guess_layout
from sentorder.support.errors import InputError

FileKind = Literal["text", "markdown", "jsonl", "csv", "parquet"]
MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdown", ".mdwn", ".mkd", ".mkdn", ".mkdown", ".mdtxt"}
MARKDOWN_SUFFIXES |= {".mdtext", ".mdx", ".mdoc", ".mdc", ".svx", ".myst", ".livemd", ".ronn"}
MARKDOWN_SUFFIXES |= {".rmd", ".rmarkdown", ".qmd", ".jmd", ".pmd"}
KIND_BY_SUFFIX: dict[str, FileKind] = {".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
KIND_BY_SUFFIX |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
KIND_BY_SUFFIX |= dict.fromkeys(MARKDOWN_SUFFIXES, "markdown")

EXPORT_AS_TEXT = "Export it as plain text or Markdown"
EXPORT_AS_CSV = "Export it as CSV"
# Each format's magic bytes, its suffixes ("" for any), its name, and the fix. The first match wins.
BINARY_FORMATS = (
    (b"PK\3\4", ".docx .docm .dotx", "a Word document", EXPORT_AS_TEXT),
    (b"PK\3\4", ".xlsx .xlsm", "an Excel workbook", EXPORT_AS_CSV),
    (b"PK\3\4", ".pptx", "a PowerPoint presentation", EXPORT_AS_TEXT),
    (b"PK\3\4", ".odt .odp", "an OpenDocument file", EXPORT_AS_TEXT),
    (b"PK\3\4", ".ods .numbers", "a spreadsheet", EXPORT_AS_CSV),
    (b"PK\3\4", ".epub", "an EPUB book", EXPORT_AS_TEXT),
    (b"PK\3\4", "", "an office document or a zip archive", f"{EXPORT_AS_TEXT}, or unpack it"),
    (b"\xd0\xcf\x11\xe0", ".xls", "an Excel workbook", EXPORT_AS_CSV),
    (b"\xd0\xcf\x11\xe0", "", "a Word or other Office document", EXPORT_AS_TEXT),
    (b"%PDF-", "", "a PDF", EXPORT_AS_TEXT),
    (b"{\\rtf", "", "an RTF document", EXPORT_AS_TEXT),
    (b"\x1f\x8b", "", "a gzip archive", "Unpack it"),
)
# Each markup or programming language's suffixes, and a pattern that identifies it under any file
# name ("" for none). In these patterns, ^ and $ match on every line.
SOURCE_FORMATS = {
    # \documentclass, \usepackage, \section or \subsection at the start of a line
    "LaTeX": (".tex .latex .ltx .rnw .bib .sty", r"^\\(documentclass|usepackage|(sub)*section)\b"),
    # "<!DOCTYPE" or "<html" at the start of the file
    "HTML": (".html .htm .xhtml", r"(?i)\A\s*<(!doctype|html)\b"),
    "XML": (".xml .svg .dita", r"\A\s*<\?xml"),
    # a directive (".. note::"), a target (".. _intro:"), or a role (":ref:`intro`")
    "reStructuredText": (".rst .rest", r"^\.\. ([\w:-]+::|_[\w -]+:)|\s:\w+:`\S"),
    "AsciiDoc": (
        ".adoc .asciidoc .asc .ad",
        # block attributes ("[source,c]"), a macro ("image::a.png[]"), or an attribute (":toc:")
        r"^(\[(source|quote|NOTE|TIP|WARNING)[,\]]|\w+::\S*\[.*\] *$|:(toc|doctype|icons):)"
        # a heading ("== Setup") at the start, after a blank line, or after an "[[anchor]]"
        r"|(\A\s*|\n *\n|\]\]\n)={1,6} [A-Z][^=\n]*$",
    ),
    # "#+TITLE:" or "#+begin_src"
    "Org": (".org", r"(?i)^#\+(\w+:|begin_)"),
    # "#set page(" or "#show heading:"
    "Typst": (".typ", r"^#(set|show|import) \S+[(:]"),
    # a Textile heading ("h2. Setup") or a MediaWiki table ("{| class=")
    "wiki": (".wiki .mediawiki .textile .creole .rdoc", r"^h[1-6]\. \w|^\{\| ?class="),
    # the headings of POD, roff and Texinfo
    "manual page": (".pod .man .roff .texi .texinfo", r"^(=head1|\.TH|@node) "),
    "notebook": (".ipynb", ""),
    "subtitle": (".srt .vtt", ""),
    "configuration": (".yaml .yml .toml .ini", ""),
    # a shebang line
    "program": (".py .r .js .jsx .ts .tsx .c .h .cpp .java .go .rs .rb .sh .sql .css", r"\A#!/"),
}
NON_PROSE_FORMATS = ("XML", "notebook", "subtitle", "configuration", "program")
PROSE_SOURCE_SUFFIXES = {
    suffix
    for name, (suffixes, _) in SOURCE_FORMATS.items()
    if name not in NON_PROSE_FORMATS
    for suffix in suffixes.split()
} - {".bib", ".sty"}
# Files that hold a document's prose in a format that cannot be read.
UNSUPPORTED_DOCUMENT_SUFFIXES = {".docx", ".doc", ".odt", ".rtf", ".dita"} | PROSE_SOURCE_SUFFIXES

# How much of a file is inspected to detect a source format, and to guess its kind.
MAX_SOURCE_SAMPLE_CHARACTERS = 10_000
MAX_KIND_SAMPLE_CHARACTERS = 200_000
MAX_KIND_SAMPLE_LINES = 2000
# Markdown has markup on at least one line in this many. A plain corpus has stray marks too.
MAX_LINES_PER_MARKUP = 50

# Markup of which one occurrence proves that a file is Markdown.
CERTAIN_MARKDOWN_PATTERN = re.compile(
    r"""\A\s*(---|\+\+\+)[ ]*\n[\w"-]+[ ]*[:=]  # YAML or TOML front matter
    | <!--\s*sentorder                          # a comment such as <!-- sentorder off -->
    # a code fence that is closed within 5,000 characters
    | ^[ >]*(?P<fence>```|~~~)[^`\n]*\n(?s:.){,5000}?^[ >]*(?P=fence)""",
    re.MULTILINE | re.VERBOSE,
)
# The start of a line that suggests Markdown.
BLOCK_MARKUP_PATTERN = re.compile(
    r"""\s*
    ( </?[A-Za-z][^<>]*>\s*$ | <!--         # a tag alone on its line, or a comment
    | :::+ | \{[%:] | \{\{                  # a directive, an attribute list or a template
    | \\begin\{ | \$\$ | \\\[\s*$           # display math
    | >[ ]                                  # a quotation
    | \|?[ ]*:?-{3,}:?[ ]*\| | \|:?-+:?\|   # the rule under a table's header
    | !!![ ]\w                              # an admonition, such as "!!! note"
    | !\[.*\]\( )                           # an image""",
    re.VERBOSE,
)
# Weaker signs: a heading, `code`, a [link](url), **bold**, or a block id ("It ends. ^note").
PROSE_MARKUP_PATTERN = re.compile(r"^#{1,6} |(?<!`)`[^`']+`|\w\]\(\S+\)|\*\*\w|[.?!] \^[\w-]+ *$")
# The whitespace before a JSON object ({"), or before an array of strings, objects or arrays.
JSON_START_PATTERN = re.compile(r'\s*(?=\{\s*"|\[\s*["{[])')
# What follows a value in JSON or JSON Lines: the end of the text, or another such value.
JSON_CONTINUATION_PATTERN = re.compile(r'\s*(\Z|\{\s*"|\[\s*["{[])')
# The first key of an object, such as {"text":
JSON_KEY_PATTERN = re.compile(r'\s*\{\s*"[^"]+"\s*:')
# A cell of a header: one word, perhaps with a number ("doc_id", "Sentence 1"), or nothing.
HEADER_CELL_PATTERN = re.compile(r"([\w-]+( \d+)?)?")


def refuse_binary_format(first_bytes: bytes, file: object) -> None:
    """Refuse a file whose first bytes show that it is an office document, a PDF or an archive."""
    for magic, suffixes, name, fix in BINARY_FORMATS:
        if first_bytes.startswith(magic) and str(file).lower().endswith(tuple(suffixes.split(" "))):
            raise InputError(f"{file} is {name}, which is not read. {fix}.")


def refuse_source_format(suffix: str, text: str, file: object) -> None:
    """Refuse a file whose suffix or content shows that it is source, such as LaTeX or HTML."""
    sample = text[:MAX_SOURCE_SAMPLE_CHARACTERS]
    has_code_fence = "```" in sample  # Markdown may quote any language in a fence
    for name, (suffixes, pattern) in SOURCE_FORMATS.items():
        content_matches = pattern and re.search(pattern, sample, re.MULTILINE)
        if suffix in suffixes.split() or (content_matches and not has_code_fence):
            raise InputError(
                f"{file} is {name} source, whose markup would be read as sentences. Give its "
                "prose as text or Markdown, or pass --format text."
            )


def guess_kind(text: str, language: str) -> FileKind:
    """Guess the kind of a text file from its content."""
    sample = text[:MAX_KIND_SAMPLE_CHARACTERS]
    if CERTAIN_MARKDOWN_PATTERN.search(sample):
        return "markdown"
    if kind := guess_kind_from_json(text):
        return kind
    lines = list(islice(filter(str.strip, sample.split("\n")), MAX_KIND_SAMPLE_LINES))
    if lines and is_csv_header(lines[0]):
        return "csv"
    markup_count = sum(bool(BLOCK_MARKUP_PATTERN.match(line)) for line in lines)
    prose_markup_count = sum(bool(PROSE_MARKUP_PATTERN.search(line)) for line in lines)
    if prose_markup_count and guess_layout(text, language).layout == "paragraphs":
        markup_count += prose_markup_count
    if markup_count and markup_count * MAX_LINES_PER_MARKUP >= len(lines):
        return "markdown"
    return "text"


def guess_kind_from_json(text: str) -> FileKind | None:
    """Return the kind of a text that starts with JSON, or None if it does not.

    An object that is followed by prose is the front matter of a Markdown file.
    """
    start = JSON_START_PATTERN.match(text)
    if not start:
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(text, start.end())
    except (ValueError, RecursionError):
        # A broken object is still meant as JSON, and the JSON reader will report its error.
        return "jsonl" if JSON_KEY_PATTERN.match(text) else None
    if JSON_CONTINUATION_PATTERN.match(text, end):
        return "jsonl"
    return "markdown" if isinstance(value, dict) else None


def is_csv_header(line: str) -> bool:
    """Return whether a line lists column names, including that of a text or order column."""
    names = [name.strip(' "') for name in re.split(r"[,;\t]", line[:2000])]
    are_names = all(HEADER_CELL_PATTERN.fullmatch(name) for name in names)
    has_known_name = any(
        is_text_column(name) or normalize_column_name(name) in ORDER_COLUMNS for name in names
    )
    return len(names) > 1 and are_names and has_known_name
