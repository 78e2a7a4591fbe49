# The names that can be asked for. A stage's name means the experiments that are named beside it,
# or else the default ones.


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
