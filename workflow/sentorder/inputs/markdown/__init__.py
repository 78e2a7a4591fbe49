"""Markdown, of which only what is known to be plain prose is read or moved."""
