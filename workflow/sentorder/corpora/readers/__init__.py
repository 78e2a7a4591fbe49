"""One module a corpus format, each with an `Options` model and a `read` function."""
