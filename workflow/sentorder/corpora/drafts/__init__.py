"""Markdown and prose whose units can be moved, with every other byte kept."""
