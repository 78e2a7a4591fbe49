"""A user's file as passages or orders, and back. Every command reads through `reading.read`."""
