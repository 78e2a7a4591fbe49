"""Decoders of a matrix of precedence probabilities. Each is registered in `decoding.decoders`."""
