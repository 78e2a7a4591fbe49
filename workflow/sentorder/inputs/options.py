"""The options of a multiple-choice question: lines such as "(a) 2314" that only list labels."""

import re

from sentorder.inputs.answers import ANSWER_OPENING, as_indices
from sentorder.inputs.layouts import Line

TOKEN = re.compile(r"[^\W_]+")
SHORT_TOKEN = re.compile(r"(?i)[^\W_]|s?\d{1,2}|[ivx]{2,4}")
JOINING_WORDS = ("and", "then", "option")
OPTIONS_HEADING = re.compile(r"(?i)\W*(?:answer )?(?:options?|choices?|alternatives)\W*")
# Two options, each with its own label and two of the units'.
FEWEST_LABELS = 6
OPTION_LABEL = re.compile(r"(?:^|(?<=[\s,;]))(?:[(\[]?([A-Za-z1-9])[.):\]]|([①-⑨]))")
CHOICE = re.compile(r"(?i)\W*(?:option\W*)?([a-z1-9①-⑨])\b\W*")


def labels_listed(line: str) -> int:
    """Return the number of labels on a line that holds nothing else, and 0 for any other line."""
    count = 0
    for token in TOKEN.findall(line[:500]):
        if SHORT_TOKEN.fullmatch(token):
            count += 1
        elif is_run_of_labels(token):
            count += len(token)
        elif token.lower() not in JOINING_WORDS:
            return 0
    return count


def is_run_of_labels(word: str) -> bool:
    """Say whether a word is consecutive digits or letters in any order, such as "BCAD"."""
    codes = sorted(map(ord, word.upper()))
    is_consecutive = codes == list(range(codes[0], codes[0] + len(codes)))
    return is_consecutive and chr(codes[0]) in "012ABP"


def options_start(lines: list[Line]) -> int:
    """Return the index of the line at which options begin, or the number of lines if none do."""
    counts = [labels_listed(line.text) for line in lines]
    first = next((index for index, count in enumerate(counts) if count > 2), len(lines))
    if sum(counts[first:]) < FEWEST_LABELS or is_one_order(lines[first:]):
        return len(lines)
    has_heading = first > 0 and OPTIONS_HEADING.fullmatch(lines[first - 1].text)
    return first - 1 if has_heading else first


def is_one_order(lines: list[Line]) -> bool:
    """A lone order that names each label once is an answer, and not a choice of answers."""
    indices = as_indices(lines[0].text) if len(lines) == 1 else None
    return indices is not None and len(set(indices)) == len(indices)


def chosen_order(answer: str, options: list[Line]) -> str:
    """Return the order that an answer such as "Answer: (b)" picks, or else the answer itself."""
    opening = ANSWER_OPENING.match(answer)
    choice = CHOICE.match(answer, opening.end()) if opening else None
    if not choice or not options:
        return answer
    picked = choice[1].lower()
    for line in options:
        # Several options may share a line. The labels inside an order are of another kind.
        labels = list(OPTION_LABEL.finditer(line.text))
        own = [label for label in labels if kind_of(label) == kind_of(labels[0])]
        ends = [label.start() for label in own[1:]] + [len(line.text)]
        for label, end in zip(own, ends, strict=False):
            order = line.text[label.end() : end]
            is_picked = (label[1] or label[2]).lower() == picked
            rest = answer[choice.end() :]
            if is_picked and (not rest or as_indices(rest) == as_indices(order)):
                return order.strip()
    return answer


def kind_of(label: re.Match[str]) -> tuple[bool, ...]:
    name = label[1] or label[2]
    return name.isascii(), name.isdigit(), name.isupper()
