"""Decoders that select k units and order them: one module each, and a table in `select`."""
