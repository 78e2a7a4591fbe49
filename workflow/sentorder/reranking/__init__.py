"""Rerank a scorer's best orders with a language model, which a judge may have fine-tuned."""
