# The names that can be asked for. They write nothing themselves.
#
#   prepare   data/EXPERIMENT/corpora/splits/DATASET/test.parquet
#   train     each model in data/EXPERIMENT/models/ that the report needs: none, on shipped scores
#   score     each result in data/EXPERIMENT/scores/ that it needs
#   decode    each result in data/EXPERIMENT/predictions/ that it needs
#   report    results/EXPERIMENT/report.html, as does the experiment's own name
#
# A stage is that of the default experiments, or of those that the command names, as in
# `snakemake quick --forcerun train`.


rule everything:
    """Make the report of every experiment that needs no GPU, and then results/README.md."""
    input:
        "results/README.md",


rule prepare:
    """Download and split every corpus, even where shipped scores make that unnecessary."""
    input:
        targets.splits,


for stage in ("train", "score", "decode"):

    rule:
        """Make what the report needs of this stage."""
        name:
            stage
        input:
            targets.stage(stage),


rule report:
    """Make the tables, the figures and the page."""
    input:
        lambda w: targets.reports(targets.experiments()),


for experiment_name in targets.names():

    rule:
        """Make the report of this experiment."""
        name:
            experiment_name
        input:
            lambda w, name=experiment_name: targets.reports([name]),
