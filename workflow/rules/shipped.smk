# The results in data/shipped/ stand in for all the jobs behind them, while those jobs' settings and
# code are unchanged, none of them is forced, and you have not trained the model yourself.
# A shipped folder has all the files of the one that it stands for, except texts.json.


rule copy_shipped_scores:
    """Take one scorer's scores, counts and card from git, in place of gather_scores."""
    input:
        shipped=shipped.if_used(
            "data/shipped/{experiment}/scores/{dataset}/{scorer}/scores.parquet"
        ),
    output:
        scores=update("data/{experiment}/scores/{dataset}/{scorer}/scores.parquet"),
        counts=update("data/{experiment}/scores/{dataset}/{scorer}/counts.json"),
        record=update("data/{experiment}/scores/{dataset}/{scorer}/record.json"),
    log:
        "logs/{experiment}/copy_shipped_scores/{dataset}/{scorer}.log",
    priority: 2
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        code=code_of("copy_shipped"),
    script:
        "../scripts/copy_shipped.py"


rule copy_shipped_selections:
    """Take the times and ROUGE of titles or summaries from git, in place of measure_selections."""
    input:
        shipped=shipped.if_used(
            "data/shipped/{experiment}/predictions/_measured/{dataset}/outcomes.parquet"
        ),
    output:
        outcomes=update("data/{experiment}/predictions/_measured/{dataset}/outcomes.parquet"),
        sweeps=update("data/{experiment}/predictions/_measured/{dataset}/sweeps.json"),
        counts=update("data/{experiment}/predictions/_measured/{dataset}/counts.json"),
        record=update("data/{experiment}/predictions/_measured/{dataset}/record.json"),
    log:
        "logs/{experiment}/copy_shipped_selections/{dataset}.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        code=code_of("copy_shipped"),
    script:
        "../scripts/copy_shipped.py"


ruleorder: copy_shipped_scores > gather_scores
ruleorder: copy_shipped_selections > measure_selections


rule ship_scores:
    """Copy an experiment's scores, with their provenance, to data/shipped/<experiment>/."""
    input:
        # The record of each folder that gather_scores or measure_selections writes.
        records=lambda w: [f"{name}/record.json" for name in shipped.folders(targets.experiments())],
    log:
        "logs/ship_scores.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        fingerprints=lambda w: shipped.fingerprints(shipped.folders(targets.experiments())),
    script:
        "../scripts/ship_scores.py"


rule accept_shipped:
    """Note in each record in data/shipped/ that today's code would give the same results."""
    log:
        "logs/accept_shipped.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        fingerprints=lambda w: shipped.fingerprints(shipped.present()),
    script:
        "../scripts/accept_shipped.py"


rule ship:
    """Replace the ready model in workflow/sentorder/ready/, or renew its judge or figures."""
    input:
        # model: data/EXPERIMENT/models/MODEL/sentorder.json, the last fitted copy of the set model
        # scorer, judge: data/EXPERIMENT/corpora/mixed/MIX/counts.json, for each mix behind it
        # table: results/EXPERIMENT/tables/reranking.csv
        unpack(lambda w: targets.ready_model_plan().shipping()),
        # It edits the source, so a job that came after it would record uncommitted changes.
        reports=lambda w: targets.reports(targets.experiments()),
    log:
        "logs/ship.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        notes=lambda w: targets.ready_model_plan().dataset_notes(),
    script:
        "../scripts/ship.py"
