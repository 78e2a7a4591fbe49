"""Run models on a CPU through ONNX Runtime, with int8 matrix products and without torch."""
