"""The jobs of an experiment: what they are, what identifies them and how they run."""
