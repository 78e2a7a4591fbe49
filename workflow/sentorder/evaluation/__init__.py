"""Run decoders and models on test data, and measure their output against the gold answers."""
