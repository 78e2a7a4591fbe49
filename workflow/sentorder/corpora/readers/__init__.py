"""One module for each corpus format, registered in `corpora/formats.py`.

Each has an `Options` model, and a function for its task: `read` for ordering, `read_sections` for
titles, or `read_clusters` for summaries. The function takes the corpus's files and the options.
The files are keyed by role, which is their key under `files` in the corpus's settings.
"""
