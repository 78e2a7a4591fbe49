"""Scoring on a CPU through ONNX Runtime, with products in 8 bits. It needs no torch to start."""
