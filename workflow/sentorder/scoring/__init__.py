"""From text to score matrices. Nothing outside this package imports torch."""
