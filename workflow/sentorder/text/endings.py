"""Test whether a text ends like a sentence.

This is a separate module so that training jobs can use it without importing the sentence splitter.
"""

import re

# Final punctuation, followed only by footnotes ("[3]", "²") and by symbols other than a colon,
# such as closing quotes and Markdown emphasis: `Done.`, `"Done!"`, `_Done._[3]`.
SENTENCE_ENDING_PATTERN = re.compile(r"[.?!…。？！؟।](\[[^\]]*\]|[^\w:]|[_¹²³⁰-⁹])*$")  # noqa: RUF001


def has_sentence_ending(text: str) -> bool:
    """Return whether a text ends in final punctuation, ignoring closing quotes and footnotes."""
    # Only the end is searched, which keeps this fast on a long text.
    return bool(SENTENCE_ENDING_PATTERN.search(text[-200:]))
