"""The tokens that data sets and generators put between sentences, such as `<eos>` and `<q>`."""

import re

ANY_MARKER = re.compile(r"<(?:eos|q|n|sep|/?[st])>|\[sep\]", re.IGNORECASE)
# Most of them are also tags or placeholders, so they count only beside a stop or inside a word.
SURE_SIGN = re.compile(
    r"""(?i) <eos>
    | (?: (?<=[.?!。]) | (?<=[.?!。][ "'”)]) ) (?: <(?:q|n|sep|/[st])> | \[sep\] )
    | (?<=\w) <(?:q|n|sep)> (?=\w)
    | <q> (?=[^.?!]{,2000}$)  # steps that end in no stop""",
    re.VERBOSE,
)


def marker_in(text: str) -> str | None:
    """Return the marker that ends the sentences of a text, if it has one."""
    if not ANY_MARKER.search(text):
        return None
    has_html_quotations = "</q>" in text.lower()
    for found in SURE_SIGN.finditer(text):
        if not (has_html_quotations and found[0].lower() == "<q>"):
            return found[0]
    return None


def split_at(marker: str, text: str) -> list[str]:
    """Split at a marker and at `<eos>`. A closing marker such as `</s>` stands for both tags."""
    opening = marker.replace("/", "")
    return re.split(rf"(?i)<eos>|{re.escape(marker)}|{re.escape(opening)}", text)
