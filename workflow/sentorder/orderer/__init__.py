"""The public `Orderer`: loading it, its results, training one, and shipping the ready model."""
