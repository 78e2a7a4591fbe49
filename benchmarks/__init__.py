"""Speed against peers, on the real scores of an experiment. See docs/benchmarks.md."""
