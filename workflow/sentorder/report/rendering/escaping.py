"""Text that stays text, in Markdown, CSV and LaTeX."""

import re
import unicodedata

from sentorder.support.errors import printable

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
# What pdflatex can set with no package. Any other character is an error there.
PDFLATEX = re.compile(
    "[ -~¡-ª¬®-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž\u2013\u2014\u2018\u2019“”†‡•…€™]"
)
# XeLaTeX and LuaLaTeX get the character, and pdflatex its number.
ANY_CHARACTER = r"\providecommand{\anychar}[2]{\ifdefined\Umathcode#2\else{[U+#1]}\fi}"


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def csv_text(text: str) -> str:
    # A spreadsheet would run these as formulas.
    return printable(f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text)


def markdown_text(text: str) -> str:
    # An underscore inside a word is no mark-up, and column names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    escaped = unicodedata.normalize("NFC", one_line(text)).translate(LATEX_ESCAPES)
    return "".join(c if PDFLATEX.match(c) else rf"\anychar{{{ord(c):04X}}}{{{c}}}" for c in escaped)
