"""Remove the math, code and URLs that a title should not quote, and capitalize a title."""

import re

from sentorder.generation.words import content_words

# It is punctuation, so the words on either side of what was removed do not join into a phrase.
PLACEHOLDER = " … "
# The six lines of this pattern match:
# 1. LaTeX environments, other than those that hold prose;
# 2. math in dollar signs, but not "$5 or $6";
# 3. math in LaTeX's brackets, and inline code;
# 4. function calls, such as "f(x)";
# 5. tokens with the symbols of code, a URL or an e-mail address, such as "max_len" and "a[0]";
# 6. single lowercase letters other than "a", such as "n" and "k-th".
NON_PROSE_PATTERN = re.compile(
    r"""\\begin\{(?!abstract|document|quot|itemize|enumerate)(\w+\*?)\}.{0,2000}?\\end\{\1\}
    | \$\$[^$]{1,2000}\$\$ | \$(?=\S)[^$\n]{1,200}(?<=\S)\$(?!\d)  # and not two prices
    | \\\(.{0,200}?\\\) | \\\[.{0,2000}?\\\] | `+[^`\n]{1,200}`+
    | \b[\w.]{1,40}\([^()\n]{0,60}\)  # a call, or O(n log n)
    | (?<!\S)\S*?(?:[\\_=^{}<>|@]|://|::|\w\[)\S*
    | (?<![\w'\u2019.-])[b-z](?:-th)?(?![\w'\u2019-]|\.\w)  # a variable""",
    re.VERBOSE | re.DOTALL,
)


def strip_non_prose(text: str) -> str:
    """Replace the math, code, URLs and e-mail addresses in a text with an ellipsis."""
    return NON_PROSE_PATTERN.sub(PLACEHOLDER, text)


def prose_or_original(text: str) -> str:
    """Return a text without its math, code and URLs, or unchanged if no content word would stay."""
    prose = strip_non_prose(text)
    return prose if content_words(prose) else text


def capitalize_title(title: str) -> str:
    """Capitalize the first word, unless it already has a capital, as "iPhone" does."""
    if title.split()[0].islower():
        return title[0].upper() + title[1:]
    return title
