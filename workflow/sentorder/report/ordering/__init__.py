"""The tables and figures of sentence ordering."""
