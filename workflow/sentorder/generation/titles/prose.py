"""A text without the maths, code and addresses that no title should quote."""

import re

from sentorder.generation.words import content_words

GAP = " … "
NOT_PROSE = re.compile(
    r"""\\begin\{(?!abstract|document|quot|itemize|enumerate)(\w+\*?)\}.{0,2000}?\\end\{\1\}
    | \$\$[^$]{1,2000}\$\$ | \$(?=\S)[^$\n]{1,200}(?<=\S)\$(?!\d)  # and not two prices
    | \\\(.{0,200}?\\\) | \\\[.{0,2000}?\\\] | `+[^`\n]{1,200}`+
    | \b[\w.]{1,40}\([^()\n]{0,60}\)  # a call, or O(n log n)
    | (?<!\S)\S*?(?:[\\_=^{}<>|@]|://|::|\w\[)\S*
    | (?<![\w'\u2019.-])[b-z](?:-th)?(?![\w'\u2019-]|\.\w)  # a variable""",
    re.VERBOSE | re.DOTALL,
)


def prose_of(text: str) -> str:
    return NOT_PROSE.sub(GAP, text)


def capitalised(title: str) -> str:
    """A first word with a capital inside it, such as iPhone, stays as it is."""
    return title[0].upper() + title[1:] if title.split()[0].islower() else title


def readable(text: str) -> str:
    """A text of nothing but maths must still get a title."""
    return prose if content_words(prose := prose_of(text)) else text
