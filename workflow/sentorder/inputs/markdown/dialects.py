"""Markup that the parser takes for prose: tags, directives, attribute lists, templates, LaTeX.

A list of dialects would never be complete. So these rules go by shape: a line that does not open
as prose does, and a mark that a later one closes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

FOREIGN_LINE = re.compile(
    r"""[{}<>:;%@|=+^?/\#,\]] | !(?!\[[^\[]) | \\(?![*_\#$<(.-]) | ~(?![~\d]) | \.(?!\.\.|\w)
    | \$\$ | && | --(?![ a-z]) | \(\( | \"\"\" | ''' | \[\[\[ | \*\[
    | \[\^[^\]]+\]: | \[[^\]]*\]+\s*$ | \([\w:.-]+\)= | [\w-]+::  # definitions, and names alone
    | \W*$""",
    re.VERBOSE,
)
MODULE_LINE = re.compile(r"(import|export) ")  # MDX's, which open a block
SWITCH = re.compile(r"(?i)(?:<!--|\{/\*)\s*sentorder[\s:-]+(off|on)\b")
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`).{1,500}?(?<!`)\1(?!`)")
# <Tabs> and </Tabs>, {% raw %} and {% endraw %}, \begin{align} and \end{align}, and so on.
NAMED_MARK = re.compile(
    r"""(?P<sign>(?<!\\)<(?!%)|\{(?=[{%:])|<%|\[|\\(?=begin|end)|\#\+|^[ ]*@)
    (?:(?<=[{%])[{%<:\#=~ -]*)?
    (?:(?P<closes>/[ ]?|(?<![<\[])end[_{ ]?)(?P<closed>[\w.:-]*)
    | (?:begin[_{ ])?(?P<opened>[a-z][\w.:-]*+)(?![^<>{}]{,500}/[>%]))""",
    re.VERBOSE | re.IGNORECASE,
)
BRACKETS = {"{": "}", "\\[": "\\]", "<!--": "-->", "<%": "%>", "<?": "?>"}
BRACKET = re.compile(r"\\[\[\]{}]|[{}]|<!--|-->|<[%?]|[%?]>")
FENCE = re.compile(r"""[\s>]*(?:[-+*] |\d+[.)] )?([:/+;^|@!?&,"'%$])\1+(.*)""")
TOGGLE = re.compile(r"\$\$+|%%+")


def is_foreign(line: str) -> bool:
    return bool(FOREIGN_LINE.match(line.strip()))


def enclosures(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, int]]:
    """Yield the lines of each mark that opens and of the one that closes it."""
    opened: dict[object, list[int]] = defaultdict(list)
    for number, line in lines:
        for key, closes in marks(CODE_SPAN.sub("", line) if "`" in line else line, opened):
            if not closes:
                opened[key].append(number)
            elif opened[key]:
                first = opened[key].pop()
                # Tags and brackets within one line are left to the check of its paragraph.
                if first < number or (isinstance(key, tuple) and key[0] != "<"):
                    yield first, number


def marks(line: str, opened: dict[object, list[int]]) -> Iterator[tuple[object, bool]]:
    """Yield what names each mark of a line, and whether it closes."""
    for mark in NAMED_MARK.finditer(line):
        sign = mark["sign"].strip()
        if mark["closes"] and not mark["closed"].strip("-"):
            # A bare `end` may close any mark of its kind, so it closes the earliest.
            kind = [k for k in opened if isinstance(k, tuple) and k[0] == sign and opened[k]]
            if kind and sign not in "<[":
                key = min(kind, key=lambda k: opened[k][0])
                del opened[key][1:]
                yield key, True
        else:
            yield (sign, (mark["closed"] or mark["opened"]).lower()), bool(mark["closes"])
    for bracket in BRACKET.findall(line):
        yield BRACKETS.get(bracket, bracket), bracket not in BRACKETS
    for toggle in TOGGLE.findall(line):
        yield toggle[0], bool(opened[toggle[0]])
    if (fence := FENCE.match(line)) and fence[1] not in "$%":
        yield fence[1], bool(opened[fence[1]]) and not fence[2].strip()


def switched_off(lines: Iterable[tuple[int, str]], count: int) -> Iterator[tuple[int, int]]:
    """Yield the lines from each `<!-- sentorder off -->` to its `on`, or to the end."""
    first = None
    for number, line in lines:
        for switch in SWITCH.findall(CODE_SPAN.sub("", line)):
            if switch.lower() == "off":
                first = number if first is None else first
            elif first is not None:
                yield first, number
                first = None
    if first is not None:
        yield first, count - 1
