"""Text that is partly in order already: constraints, misplaced units, and new ones."""
