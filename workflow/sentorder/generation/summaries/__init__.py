"""Extractive summaries of several documents, ordered by a sentence-ordering model."""
