"""Strings to units: sentences, their labels, and their language."""
