"""Turn text into score matrices. Each scorer is a module or package, listed in scorers.py."""
