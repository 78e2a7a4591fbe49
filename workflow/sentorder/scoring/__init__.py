"""From text to score matrices. Each scorer is a module or a folder, and a line in scorers.py."""
