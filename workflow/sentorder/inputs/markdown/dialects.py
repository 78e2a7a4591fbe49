"""Find markup that the parser mistakes for prose: tags, directives, attributes, templates, LaTeX.

A list of Markdown dialects would never be complete, so these rules go by shape. They find lines
that do not start as prose does, and pairs of delimiters that enclose other text.

Line numbers count from 0, and a range (first, last) includes both lines.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

# The start of a line that is not prose.
NON_PROSE_LINE_PATTERN = re.compile(
    r"""[{}<>:;%@|=+^?/\#,\]]  # punctuation that never starts a sentence
    | !(?!\[[^\[])             # "!", except in an image such as ![alt](url)
    | \\(?![*_\#$<(.-])        # a backslash, except in an escape or in inline math
    | ~(?![~\d])               # "~", except in ~~strikethrough~~ or ~5
    | \.(?!\.\.|\w)            # ".", except in an ellipsis or in .NET
    | \$\$ | &&                # display math, or a continued command
    | --(?![ a-z])             # "--", except as a dash or in --flag
    | \(\( | \"\"\" | ''' | \[\[\[  # repeated brackets and quotes
    | \*\[                     # an abbreviation, such as *[HTML]: ...
    | \[\^[^\]]+\]:            # a footnote, such as [^1]: ...
    | \[[^\]]*\]+\s*$          # a name alone in brackets, such as [TOC]
    | \([\w:.-]+\)=            # a MyST target, such as (intro)=
    | [\w-]+::                 # a field or macro, such as tags::
    | \W*$                     # a line with no letter or digit""",
    re.VERBOSE,
)
# A JavaScript statement, which starts a block in MDX.
MDX_STATEMENT_PATTERN = re.compile(r"(import|export) ")
# <!-- sentorder off -->, or {/* sentorder on */} in MDX. The group is "off" or "on".
SWITCH_PATTERN = re.compile(r"(?i)(?:<!--|\{/\*)\s*sentorder[\s:-]+(off|on)\b")
# Inline code: up to 500 characters between two runs of backticks of the same length.
CODE_SPAN_PATTERN = re.compile(r"(?<![`\\])(`+)(?!`).{1,500}?(?<!`)\1(?!`)")
# A delimiter with a name: <Tabs> and </Tabs>, {% raw %} and {% endraw %}, \begin{align} and
# \end{align}, [quote] and [/quote], #+begin_src and #+end_src, @if and @endif.
NAMED_DELIMITER_PATTERN = re.compile(
    r"""
    # The characters that introduce it.
    (?P<sign>(?<!\\)<(?!%)|\{(?=[{%:])|<%|\[|\\(?=begin|end)|\#\+|^[ ]*@)
    # The rest of a template's opening, as in {{< or {%-.
    (?:(?<=[{%])[{%<:\#=~ -]*)?
    # Either "/" or "end", and the name that it closes, which may be empty,
    (?:(?P<closes>/[ ]?|(?<![<\[])end[_{ ]?)(?P<closed>[\w.:-]*)
    # or the name that it opens, unless it closes itself as <Tab /> does.
    | (?:begin[_{ ])?(?P<opened>[a-z][\w.:-]*+)(?![^<>{}]{,500}/[>%]))""",
    re.VERBOSE | re.IGNORECASE,
)
CLOSING_BRACKETS = {"{": "}", "\\[": "\\]", "<!--": "-->", "<%": "%>", "<?": "?>"}
# Any of those brackets. It also consumes the escaped braces \{ and \}, which then open nothing.
BRACKET_PATTERN = re.compile(r"\\[\[\]{}]|[{}]|<!--|-->|<[%?]|[%?]>")
# A line that starts with a repeated symbol, as ":::tip" or "/// note" does, perhaps inside a
# quotation or list item. The groups are the symbol and the rest of the line.
FENCE_PATTERN = re.compile(r"""[\s>]*(?:[-+*] |\d+[.)] )?([:/+;^|@!?&,"'%$])\1+(.*)""")
# Delimiters that look the same when they open and when they close: $$ math $$, %% comment %%.
TOGGLE_PATTERN = re.compile(r"\$\$+|%%+")


def is_non_prose_line(line: str) -> bool:
    """Return whether a line starts as markup does, or has no letter or digit."""
    return bool(NON_PROSE_LINE_PATTERN.match(line.strip()))


def find_enclosed_ranges(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, int]]:
    """Yield the line range of each matching pair of delimiters, given (number, text) lines.

    A pair of HTML tags or unnamed delimiters is skipped if it opens and closes on the same line.
    """
    open_lines: dict[object, list[int]] = defaultdict(list)
    for number, line in lines:
        without_code = CODE_SPAN_PATTERN.sub("", line) if "`" in line else line
        for key, closes in find_delimiters(without_code, open_lines):
            if not closes:
                open_lines[key].append(number)
            elif open_lines[key]:
                first = open_lines[key].pop()
                # Tags and brackets that close on the same line are left to `is_plain_prose`.
                is_named_and_not_a_tag = isinstance(key, tuple) and key[0] != "<"
                if first < number or is_named_and_not_a_tag:
                    yield first, number


def find_delimiters(
    line: str, open_lines: dict[object, list[int]]
) -> Iterator[tuple[object, bool]]:
    """Yield a key for each delimiter on a line, and whether it closes rather than opens.

    The two delimiters of a pair share a key: (sign, name) if they are named, and else a string.
    `open_lines` has the lines on which each key is still open. The caller must update it after each
    item, because it decides whether a delimiter such as "$$" closes. A closing delimiter with no
    name, such as `{% end %}`, also modifies `open_lines`: only the earliest open line of its key is
    kept.
    """
    for delimiter in NAMED_DELIMITER_PATTERN.finditer(line):
        sign = delimiter["sign"].strip()
        if delimiter["closes"] and not delimiter["closed"].strip("-"):
            # A bare `end` may close any delimiter with its sign, so take the earliest.
            open_keys = [
                key
                for key, numbers in open_lines.items()
                if isinstance(key, tuple) and key[0] == sign and numbers
            ]
            if open_keys and sign not in "<[":
                earliest_key = min(open_keys, key=lambda key: open_lines[key][0])
                del open_lines[earliest_key][1:]
                yield earliest_key, True
        else:
            name = delimiter["closed"] or delimiter["opened"]
            yield (sign, name.lower()), bool(delimiter["closes"])
    for bracket in BRACKET_PATTERN.findall(line):
        yield CLOSING_BRACKETS.get(bracket, bracket), bracket not in CLOSING_BRACKETS
    for toggle in TOGGLE_PATTERN.findall(line):
        yield toggle[0], bool(open_lines[toggle[0]])
    fence = FENCE_PATTERN.match(line)
    if fence and fence[1] not in "$%":  # those two are toggles
        symbol, rest = fence.groups()
        yield symbol, bool(open_lines[symbol]) and not rest.strip()


def find_switched_off_ranges(
    lines: Iterable[tuple[int, str]], line_count: int
) -> Iterator[tuple[int, int]]:
    """Yield the line range from each `<!-- sentorder off -->` to its `on`, or to the end."""
    first = None
    for number, line in lines:
        for switch in SWITCH_PATTERN.findall(CODE_SPAN_PATTERN.sub("", line)):
            if switch.lower() == "off":
                if first is None:
                    first = number
            elif first is not None:
                yield first, number
                first = None
    if first is not None:
        yield first, line_count - 1
