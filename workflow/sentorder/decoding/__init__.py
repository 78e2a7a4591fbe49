"""From score matrices to sequences: arrays in, results out. No text, files or gold order."""
