"""How likely a causal language model finds each of several orders of one text."""
