"""`results/README.md`, which summarizes all experiments from the tables that they wrote."""
