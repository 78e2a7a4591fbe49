"""The tables and figures of titles and summaries."""
