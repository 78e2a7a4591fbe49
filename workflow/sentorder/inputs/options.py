"""The options of a multiple-choice question: lines such as "(a) 2314" that only list labels."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from sentorder.inputs.answers import ANSWER_OPENING
from sentorder.inputs.layouts import Line
from sentorder.text.labels import counts_up

TOKEN = re.compile(r"[^\W_]+")
SHORT_TOKEN = re.compile(r"[^\W_]|\d{1,2}|[ivx]{2,4}")
JOINING_WORDS = ("and", "then")
OPTIONS_HEADING = re.compile(r"(?i)\W*(?:answer )?(?:options?|choices?|alternatives)\W*")
OPTION_LABEL = re.compile(r"(?<![^\s,;])(?:(?i:option) )?(?:[(\[]?([A-Za-z1-9])[.):\]]|([①-⑨]))")
CHOICE = re.compile(r"(?i)\W*(?:option\W*)?([a-z1-9①-⑨])\b\W*")
BULLET = re.compile(r"^[-*+•] +")
LONGEST_LINE = 300
# Five words in a row rule out most prose quickly. Options may have fewer, as "None of these" has.
RUN_OF_WORDS = re.compile(r" [a-z]{2,} [a-z]+ [a-z]{2,} [a-z]+ [a-z]{2}")


class Option(NamedTuple):
    name: str  # its own label, if it has one
    text: str


def options_on(line: str) -> list[Option]:
    """Split a line at its options' labels. The labels inside an order are of another kind."""
    line = BULLET.sub("", line)
    labels = list(OPTION_LABEL.finditer(line[:LONGEST_LINE]))
    if not labels or labels[0].start():
        return [Option("", line)]
    own = [label for label in labels if kind_of(name_of(label)) == kind_of(name_of(labels[0]))]
    ends = [label.start() for label in own[1:]] + [len(line)]
    found = [
        Option(name_of(label), line[label.end() : end].strip())
        for label, end in zip(own, ends, strict=True)
    ]
    # Options and units may have labels of the same kind, as in "(A) (B)-(A)-(C)".
    is_one = len(found) > 1 and not any(labels_in(option.text) for option in found)
    return [Option(found[0].name, line[own[0].end() :].strip())] if is_one else found


def name_of(label: re.Match[str]) -> str:
    return label[1] or label[2]


def kind_of(name: str) -> tuple[bool, ...]:
    return name.isascii(), name.isdigit(), name.isupper()


def labels_in(text: str) -> list[str]:
    """Return the labels that a text lists, if it lists two or more once each, and nothing else."""
    labels: list[str] = []
    for token in TOKEN.findall(text[:LONGEST_LINE].lower()):
        if SHORT_TOKEN.fullmatch(token):
            labels.append(token)
        elif is_run_of_labels(token):
            labels += token
        elif token not in JOINING_WORDS:
            return []
    return labels if len(set(labels)) == len(labels) > 1 and counts_up(labels) else []


def is_run_of_labels(word: str) -> bool:
    """Say whether a word is consecutive digits or letters in any order, such as "bcad"."""
    codes = sorted(map(ord, word))
    return all(b == a + 1 for a, b in pairwise(codes)) and chr(codes[0]) in "012abp"


def lists_labels(line: str) -> bool:
    if len(line) > LONGEST_LINE or RUN_OF_WORDS.search(line):
        return False
    return any(labels_in(option.text) for option in options_on(line))


def options_in(lines: list[Line]) -> range:
    """Return the first run of lines with two or more orders of the same labels, or an empty one."""
    for are_listing, run in groupby(range(len(lines)), lambda i: lists_labels(lines[i].text)):
        if are_listing:
            indices = list(run)
            found = [option for i in indices for option in options_on(lines[i].text)]
            orders = [frozenset(labels) for option in found if (labels := labels_in(option.text))]
            if len(set(orders)) < len(orders):
                return with_worded_options(lines, range(indices[0], indices[-1] + 1), found)
    return range(len(lines), len(lines))


def with_worded_options(lines: list[Line], run: range, found: list[Option]) -> range:
    """Extend a run of options by its heading, and by those such as "(a) No change" around it."""
    first, end = run.start, run.stop
    name = found[0].name
    while name and first and options_on(lines[first - 1].text)[-1].name == chr(ord(name) - 1):
        first -= 1
        name = options_on(lines[first].text)[0].name
    name = found[-1].name
    while name and end < len(lines) and options_on(lines[end].text)[0].name == chr(ord(name) + 1):
        name = options_on(lines[end].text)[-1].name
        end += 1
    if first and OPTIONS_HEADING.fullmatch(lines[first - 1].text):
        first -= 1
    return range(first, end)


def chosen_order(answer: str, lines: list[Line]) -> str:
    """Return the order that an answer such as "Answer: (b)" picks, or else the answer itself."""
    opening = ANSWER_OPENING.match(answer)
    choice = CHOICE.match(answer, opening.end()) if opening else None
    if not choice:
        return answer
    rest = answer[choice.end() :]
    for option in (option for line in lines for option in options_on(line.text)):
        agrees = not rest or labels_in(rest) == labels_in(option.text)
        if option.name.lower() == choice[1].lower() and agrees:
            return option.text
    return answer
