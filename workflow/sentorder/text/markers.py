"""The tokens that datasets and text generators put between sentences, such as `<eos>` and `<q>`."""

import re

# Anything that may be a marker: <eos>, <q>, <n>, <sep>, <s>, </s>, <t>, </t> or [SEP].
MARKER_PATTERN = re.compile(r"<(?:eos|q|n|sep|/?[st])>|\[sep\]", re.IGNORECASE)
# Most of those are also HTML tags or placeholders, so they count only in these positions.
UNAMBIGUOUS_MARKER_PATTERN = re.compile(
    r"""(?i) <eos>  # anywhere
    # After final punctuation, with at most a space, quote or parenthesis between: "Done. </s>".
    | (?: (?<=[.?!。]) | (?<=[.?!。][ "'”)]) ) (?: <(?:q|n|sep|/[st])> | \[sep\] )
    # Between two words, with no spaces: "mix<n>bake".
    | (?<=\w) <(?:q|n|sep)> (?=\w)
    # Before a last step that has no final punctuation: "mix <q> bake".
    | <q> (?=[^.?!]{,2000}$)""",
    re.VERBOSE,
)


def find_marker(text: str) -> str | None:
    """Return the marker that separates the sentences of a text, or None if there is none."""
    if not MARKER_PATTERN.search(text):
        return None
    has_html_quotations = "</q>" in text.lower()
    for match in UNAMBIGUOUS_MARKER_PATTERN.finditer(text):
        if not (has_html_quotations and match[0].lower() == "<q>"):
            return match[0]
    return None


def split_at_marker(marker: str, text: str) -> list[str]:
    """Split a text at a marker and at `<eos>`, ignoring case.

    For a closing marker such as `</s>`, the text is also split at the opening one, `<s>`.
    """
    opening_marker = marker.replace("/", "")
    return re.split(rf"(?i)<eos>|{re.escape(marker)}|{re.escape(opening_marker)}", text)
