"""Whether a text ends as a sentence does. Training needs this, and not the sentence splitter."""

import re

FINISHED = re.compile(r"[.?!…。？！؟।](\[[^\]]*\]|[^\w:]|[_¹²³⁰-⁹])*$")  # noqa: RUF001


def is_finished(text: str) -> bool:
    return bool(FINISHED.search(text[-200:]))
