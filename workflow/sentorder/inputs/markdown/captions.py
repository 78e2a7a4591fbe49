"""Recognize captions, which must stay with the table or image beside them."""

import re

# The label that starts a caption, perhaps in bold or inside a tag.
CAPTION_LABEL_PATTERN = re.compile(
    r"""(?:[*_]{1,2}|<\w+>)?
    (?: (?:(?:supplementary|appendix|extended\ data)\ )?
        (?:table|tab\.|fig(?:ure|\.)?|listing|chart|diagram|exhibit|image|photo|picture|plate|map)
        # A number and punctuation ("Figure 2.", "Table A1-3b:"), or only a colon ("Table:").
        # "Table 2.1 shows" has neither, and is prose.
        (?:\ [A-Z]?[\dIVX]+(?:[.-]\d+)*+[a-z]?\b (?:[*_]*\ ?[:.|\u2013\u2014-]|[*_]+|$) | [*_]*:)
      | (?:caption|sources?|credit)[*_]*:  # "Source:"
      | :(?=\ ) )                          # Pandoc's bare colon
    [*_]*\ *""",
    re.VERBOSE | re.IGNORECASE,
)
# A whole block that is a caption if it comes right after a table or image.
UNLABELED_CAPTION_PATTERN = re.compile(
    r"""([*_])(?![*_\s])[^*_]*\1\.?                      # *A line in italics*
    | <(em|i|small|sub|sup|figcaption|caption)\b.*</\2>  # <small>Small print</small>
    | \^[\w-]+                                           # ^block-id
    | \{[:.\#][^{}]*\}                                   # {: .attributes}
    | \[[^\]]*\](\[[^\]]*\])?                            # MultiMarkdown's [caption][label]
    | [*_]*Notes?[*_]*[:.].*                             # Note: Weights are in grams.""",
    re.VERBOSE | re.DOTALL,
)


def is_caption_text(source: str, follows_figure: bool) -> bool:
    """Return whether the source of a block beside a table or image reads as its caption."""
    if CAPTION_LABEL_PATTERN.match(source):
        return True
    return follows_figure and bool(UNLABELED_CAPTION_PATTERN.fullmatch(source))
