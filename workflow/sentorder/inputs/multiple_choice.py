"""Find the options of a multiple-choice question: lines such as "(a) 2314" that list labels.

An option's own label, here "a", is called its name. "Labels" are those of the units that it orders.
"""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from sentorder.inputs.answers import ANSWER_PREFIX_PATTERN
from sentorder.inputs.layouts import Line
from sentorder.text.labels import is_label_sequence

# A run of letters and digits.
TOKEN_PATTERN = re.compile(r"[^\W_]+")
# One label, in lowercase: a letter, a number of up to two digits, or a Roman numeral.
LABEL_TOKEN_PATTERN = re.compile(r"[^\W_]|\d{1,2}|[ivx]{2,4}")
JOINING_WORDS = ("and", "then")
# A line such as "Options:" or "**Answer choices**".
OPTIONS_HEADING_PATTERN = re.compile(r"(?i)\W*(?:answer )?(?:options?|choices?|alternatives)\W*")
# An option's name, at the start of a line or after a space, comma or semicolon: "(a)", "B." or
# "Option 2:" (group 1), or a circled digit (group 2).
OPTION_NAME_PATTERN = re.compile(
    r"(?<![^\s,;])(?:(?i:option) )?(?:[(\[]?([A-Za-z1-9])[.):\]]|([①-⑨]))"
)
# The option that an answer picks: the " (b)" or " Option 2" after "Answer:". The group is its name.
CHOICE_PATTERN = re.compile(r"(?i)\W*(?:option\W*)?([a-z1-9①-⑨])\b\W*")
BULLET_PATTERN = re.compile(r"^[-*+•] +")
# Five lowercase words in a row, which rule out most prose quickly. An option may have fewer, as
# "None of these" does.
FIVE_WORDS_PATTERN = re.compile(r" [a-z]{2,} [a-z]+ [a-z]{2,} [a-z]+ [a-z]{2}")
MAX_OPTION_LINE_CHARACTERS = 300


class Option(NamedTuple):
    """One option of a multiple-choice question."""

    name: str  # "a" for "(a) 2314", or empty if it has none
    text: str


def split_options(line: str) -> list[Option]:
    """Split a line into options, as in "(a) 2314 (b) 1234". Any other line is one unnamed option.

    Only names in the style of the first one split the line, since the others are units' labels.
    """
    line = BULLET_PATTERN.sub("", line)
    matches = list(OPTION_NAME_PATTERN.finditer(line[:MAX_OPTION_LINE_CHARACTERS]))
    if not matches or matches[0].start() > 0:
        return [Option("", line)]
    first_style = name_style(option_name(matches[0]))
    matches = [match for match in matches if name_style(option_name(match)) == first_style]
    ends = [match.start() for match in matches[1:]] + [len(line)]
    options = [
        Option(option_name(match), line[match.end() : end].strip())
        for match, end in zip(matches, ends, strict=True)
    ]
    # Names and labels may have the same style, as in "(A) (B)-(A)-(C)", which is one option.
    if len(options) > 1 and not any(parse_label_order(option.text) for option in options):
        return [Option(options[0].name, line[matches[0].end() :].strip())]
    return options


def option_name(match: re.Match[str]) -> str:
    """Return the letter or digit in a match of `OPTION_NAME_PATTERN`."""
    return match[1] or match[2]


def name_style(name: str) -> tuple[bool, ...]:
    """Return a key that tells apart circled digits, digits, capitals and lowercase letters."""
    return name.isascii(), name.isdigit(), name.isupper()


def parse_label_order(text: str) -> list[str]:
    """Return the labels that a text lists, in lowercase.

    Return an empty list unless it lists two or more labels of one series, once each, and nothing
    else.
    """
    labels: list[str] = []
    for token in TOKEN_PATTERN.findall(text[:MAX_OPTION_LINE_CHARACTERS].lower()):
        if LABEL_TOKEN_PATTERN.fullmatch(token):
            labels.append(token)
        elif is_run_of_labels(token):
            labels.extend(token)  # each character is a label
        elif token not in JOINING_WORDS:
            return []
    return labels if len(set(labels)) == len(labels) > 1 and is_label_sequence(labels) else []


def is_run_of_labels(word: str) -> bool:
    """Return whether a word is consecutive digits or letters in any order, such as "bcad".

    The series must start at 0, 1, 2, "a", "b" or "p".
    """
    codes = sorted(map(ord, word))
    is_consecutive = all(next_code == code + 1 for code, next_code in pairwise(codes))
    return is_consecutive and chr(codes[0]) in "012abp"  # the labels that a series can start at


def is_option_line(line: str) -> bool:
    """Return whether a line has at least one option that lists an order of labels."""
    if len(line) > MAX_OPTION_LINE_CHARACTERS or FIVE_WORDS_PATTERN.search(line):
        return False
    return any(parse_label_order(option.text) for option in split_options(line))


def find_option_lines(lines: list[Line]) -> range:
    """Return the indices of the first run of lines with two or more orders of the same labels.

    The range includes a heading such as "Options:", and adjacent options that list no labels. If
    there is no such run, return an empty range that starts at `len(lines)`.
    """
    runs = groupby(range(len(lines)), lambda index: is_option_line(lines[index].text))
    for are_options, run in runs:
        if not are_options:
            continue
        indices = list(run)
        options = [option for index in indices for option in split_options(lines[index].text)]
        orders = [parse_label_order(option.text) for option in options]
        label_sets = [frozenset(order) for order in orders if order]
        if len(set(label_sets)) < len(label_sets):
            return extend_option_lines(lines, range(indices[0], indices[-1] + 1), options)
    return range(len(lines), len(lines))


def extend_option_lines(lines: list[Line], run: range, options: list[Option]) -> range:
    """Extend a run of option lines by its heading, and by options such as "(a) No change".

    Such an option lists no labels, and is recognized because its name continues the series.
    """
    start = run.start
    name = options[0].name
    while name and start > 0:
        options_above = split_options(lines[start - 1].text)
        if options_above[-1].name != chr(ord(name) - 1):
            break
        name = options_above[0].name
        start -= 1
    end = run.stop
    name = options[-1].name
    while name and end < len(lines):
        options_below = split_options(lines[end].text)
        if options_below[0].name != chr(ord(name) + 1):
            break
        name = options_below[-1].name
        end += 1
    if start > 0 and OPTIONS_HEADING_PATTERN.fullmatch(lines[start - 1].text):
        start -= 1
    return range(start, end)


def resolve_choice(answer: str, option_lines: list[Line]) -> str:
    """Return the text of the option that "Answer: (b)" picks, or else the answer unchanged."""
    prefix = ANSWER_PREFIX_PATTERN.match(answer)
    choice = CHOICE_PATTERN.match(answer, prefix.end()) if prefix else None
    if not choice:
        return answer
    # Anything after the name must repeat the option, as in "Answer: (b) QRPS".
    rest = answer[choice.end() :]
    for line in option_lines:
        for option in split_options(line.text):
            agrees = not rest or parse_label_order(rest) == parse_label_order(option.text)
            if option.name.lower() == choice[1].lower() and agrees:
                return option.text
    return answer
