"""Which blocks are captions, and belong to the table or picture beside them."""

import re

# "Table:", "Figure 2." and "Source:", perhaps in bold, and Pandoc's bare colon.
CAPTION_LABEL = re.compile(
    r"""(?:[*_]{1,2}|<\w+>)?
    (?: (?:(?:supplementary|appendix|extended\ data)\ )?
        (?:table|tab\.|fig(?:ure|\.)?|listing|chart|diagram|exhibit|image|photo|picture|plate|map)
        (?:\ [A-Z]?[\dIVX]+(?:[.-]\d+)*+[a-z]?\b (?:[*_]*\ ?[:.|\u2013\u2014-]|[*_]+|$) | [*_]*:)
      | (?:caption|sources?|credit)[*_]*: | :(?=\ ) )
    [*_]*\ *""",
    re.VERBOSE | re.IGNORECASE,
)
# A line in italics or small print, a block's id or attributes, MultiMarkdown's [caption], or notes.
UNLABELLED_CAPTION = re.compile(
    r"""([*_])(?![*_\s])[^*_]*\1\.? | <(em|i|small|sub|sup|figcaption|caption)\b.*</\2>
    | \^[\w-]+ | \{[:.\#][^{}]*\} | \[[^\]]*\](\[[^\]]*\])? | [*_]*Notes?[*_]*[:.].*""",
    re.VERBOSE | re.DOTALL,
)


def is_caption(source: str, follows_its_subject: bool) -> bool:
    """Say whether a block beside a table or picture is its caption."""
    if CAPTION_LABEL.match(source):
        return True
    return follows_its_subject and bool(UNLABELLED_CAPTION.fullmatch(source))
