"""A language model chooses among the orders that a scorer likes best."""
