"""Rerank a scorer's best orders with a language model, and with a judge of its hidden states."""
