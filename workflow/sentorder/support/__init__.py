"""Utilities for every other package: errors, limits, hashes, file writing and progress bars."""
