"""Read Markdown. Only text that is known to be plain prose is read or moved; the rest is fixed."""
