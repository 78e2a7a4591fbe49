"""Compare texts regardless of their case, spacing and punctuation."""


def text_fingerprint(text: str) -> str:
    """Return the case-folded letters and digits, to compare texts without spaces or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))
