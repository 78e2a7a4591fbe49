"""Format and escape text, so that Markdown, CSV and LaTeX never interpret it as markup."""

import re
import unicodedata

from sentorder.support.errors import escape_unprintable

LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "→": r"$\rightarrow$",
    }
)
# The characters that pdflatex can typeset without a package. Any other one is an error there.
PDFLATEX = re.compile(
    "[ -~¡-ª¬®-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž\u2013\u2014\u2018\u2019“”†‡•…€™]"
)
# A macro for all other characters: XeLaTeX and LuaLaTeX print them, pdflatex their code points.
ANY_CHARACTER = r"\providecommand{\anychar}[2]{\ifdefined\Umathcode#2\else{[U+#1]}\fi}"


def one_line(text: str) -> str:
    """Collapse whitespace, and spell out control characters."""
    return escape_unprintable(" ".join(text.split()))


def csv_text(text: str) -> str:
    """Escape a CSV cell. An apostrophe stops a spreadsheet from running it as a formula."""
    return escape_unprintable(
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    )


def markdown_text(text: str) -> str:
    """Escape text for Markdown. An underscore inside a word is not markup, and is left alone."""
    # Match a markup character, or an underscore that lacks a letter or digit on either side.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    """Escape text for LaTeX. The result may use the macro in `ANY_CHARACTER`."""
    escaped = unicodedata.normalize("NFC", one_line(text)).translate(LATEX_ESCAPES)
    return "".join(c if PDFLATEX.match(c) else rf"\anychar{{{ord(c):04X}}}{{{c}}}" for c in escaped)


def join_words(words: list[str]) -> str:
    """Join words as in a sentence: "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
