"""Title and summary generation: build a selection graph from text, and turn a path into text."""
