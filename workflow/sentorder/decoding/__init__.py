"""Decoders, which turn score matrices into sequences. They never see text, files or gold orders."""
