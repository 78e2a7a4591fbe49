"""Support for the Snakemake rules: the settings, the plan of each experiment, and job records."""
