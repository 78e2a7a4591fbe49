"""Decoders of a matrix of precedence probabilities: one module each, and a table in `decode`."""
