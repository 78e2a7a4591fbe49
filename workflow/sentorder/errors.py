"""The error that users see as a message, with no traceback."""


class InputError(ValueError):
    """A fault in a user's file or setting. The message names the place, the cause and the cure."""
