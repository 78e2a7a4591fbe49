# The metrics, plots and models of each experiment that was run. The workflow writes it.
metrics: []
plots: []
artifacts: {}
