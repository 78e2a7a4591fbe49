"""The tokens that data sets and generators put between sentences, such as `<eos>` and `<q>`."""

import re

ANY_MARKER = re.compile(r"<(?:eos|q|n|sep|/?[st])>", re.IGNORECASE)
# `<n>` is also a placeholder and `<s>` a tag, so those count only beside a stop or inside a word.
SURE_SIGN = re.compile(
    r"""(?i) (?P<name><eos>|<q>)
    | (?: (?<=[.?!。]) | (?<=[.?!。][ "'”)]) ) (?P<after_stop><(?:n|sep|/[st])>)
    | (?<=\w) (?P<between_words><(?:n|sep)>) (?=\w)""",
    re.VERBOSE,
)


def marker_in(text: str) -> str | None:
    """Return the marker that ends the sentences of a text, if it has one."""
    if "<" not in text:
        return None
    for found in SURE_SIGN.finditer(text):
        is_html_quotation = found[0].lower() == "<q>" and "</q>" in text.lower()
        if not is_html_quotation:
            return found[0]
    return None


def split_at(marker: str, text: str) -> list[str]:
    """Split at a marker and at `<eos>`. A closing marker such as `</s>` stands for both tags."""
    name = marker.strip("</>")
    return re.split(rf"(?i)<eos>|</?{name}>", text)
