"""Decoders of a matrix of precedence probabilities: one module each, and a line in `decoders`."""
