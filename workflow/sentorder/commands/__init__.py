"""The `sentorder` command line.

Each command imports heavy libraries inside its function, so that `--help` is fast. A command's
docstring is its help text, in which a `\\b` line keeps the next paragraph from being rewrapped.
"""
