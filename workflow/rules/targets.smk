# The targets that can be named on the command line. These rules write no files themselves.
#
#   prepare   data/EXPERIMENT/corpora/splits/DATASET/test.parquet
#   prompts   data/EXPERIMENT/corpora/prompts/DATASET/prompts.jsonl
#   train     the models in data/EXPERIMENT/models/ that the report needs (none on shipped scores)
#   score     the results in data/EXPERIMENT/scores/ that the report needs
#   decode    the results in data/EXPERIMENT/predictions/ that the report needs
#   report    results/EXPERIMENT/report.html, which the experiment's own name also makes
#
# A stage applies to the experiments that the command names, as in
# `snakemake quick --forcerun train`, or else to the default experiments.


rule everything:
    """Make the report of every experiment that needs no GPU, and then results/README.md."""
    input:
        "results/README.md",


rule prepare:
    """Download and split every corpus, even where shipped scores make that unnecessary."""
    input:
        targets.test_splits,


rule prompts:
    """Export every ordering dataset as shuffled prompts for a chat model."""
    input:
        targets.prompt_files,


for stage in ("train", "score", "decode"):

    rule:
        """Run this stage's jobs, as far as the report needs them."""
        name:
            stage
        input:
            targets.stage_outputs(stage),


rule report:
    """Make the tables, the figures and the HTML page of each requested experiment."""
    input:
        targets.requested_reports,


for experiment_name in targets.experiment_rule_names():

    rule:
        """Make the report of this experiment."""
        name:
            experiment_name
        input:
            lambda wildcards, name=experiment_name: targets.reports([name]),
