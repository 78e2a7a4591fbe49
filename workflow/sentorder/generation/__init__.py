"""Titles and summaries: from text to a selection graph, and from a path back to text."""
