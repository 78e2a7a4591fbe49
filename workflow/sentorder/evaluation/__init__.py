"""Decoders against the gold order: the experiment, its metrics and their uncertainty."""
