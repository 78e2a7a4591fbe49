"""Measure a user's predictions, scores or model for `sentorder evaluate`, or import them."""
