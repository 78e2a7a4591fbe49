"""The error that users see as a message, with no traceback, and how their text is shown in one."""

import logging
import re

# Control characters, but for tabs and new lines; those that turn the text around; half characters.
UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out what a terminal would obey."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


class InputError(ValueError):
    """A fault in a user's file or setting. The message names the place, the cause and the cure."""

    def __str__(self) -> str:
        return printable(super().__str__())


class Messages(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))
