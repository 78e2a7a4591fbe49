# Use and update the results in data/shipped/, and update the package's ready model.
#
# A shipped result replaces all the jobs that would make it, as long as their settings and code are
# unchanged, none of them is forced, and the user has not trained the model. A shipped folder has
# all the files of the folder that it replaces, except texts.json.


rule copy_shipped_scores:
    """Copy one scorer's shipped scores, counts and model card, in place of gather_scores."""
    input:
        shipped=shipped.input_if_used(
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


rule copy_shipped_reranked:
    """Copy one scorer's shipped reranked orders, in place of rerank."""
    input:
        shipped=shipped.input_if_used(
            "data/shipped/{experiment}/predictions/{dataset}/{scorer}_parts/reranked/predictions.parquet"
        ),
    output:
        predictions=update(
            "data/{experiment}/predictions/{dataset}/{scorer}_parts/reranked/predictions.parquet"
        ),
        record=update("data/{experiment}/predictions/{dataset}/{scorer}_parts/reranked/record.json"),
    log:
        "logs/{experiment}/copy_shipped_reranked/{dataset}/{scorer}.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        code=code_of("copy_shipped"),
    script:
        "../scripts/copy_shipped.py"


rule copy_shipped_selections:
    """Copy the shipped times and ROUGE of titles or summaries, in place of measure_selections."""
    input:
        shipped=shipped.input_if_used(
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
ruleorder: copy_shipped_reranked > rerank
ruleorder: copy_shipped_selections > measure_selections


rule ship_scores:
    """Copy an experiment's scores, with their provenance, to data/shipped/<experiment>/."""
    input:
        # The record of each folder that gather_scores, rerank or measure_selections writes.
        records=lambda wildcards: [f"{folder}/record.json" for folder in targets.results_to_ship()],
    log:
        "logs/ship_scores.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        fingerprints=lambda wildcards: shipped.fingerprints(targets.results_to_ship()),
    script:
        "../scripts/ship_scores.py"


rule accept_shipped:
    """Declare that the current code would give the same results as those in data/shipped/."""
    log:
        "logs/accept_shipped.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        fingerprints=lambda wildcards: shipped.fingerprints(shipped.folders_with_copy()),
    script:
        "../scripts/accept_shipped.py"


rule ship:
    """Replace the ready model in workflow/sentorder/ready/, or a fitted part of it."""
    input:
        # model: data/EXPERIMENT/models/MODEL/sentorder.json, the last fitted copy of the set model
        # scorer, judge: data/EXPERIMENT/corpora/mixed/MIX/counts.json, for each training mix
        # table: results/EXPERIMENT/tables/reranking.csv
        unpack(lambda wildcards: targets.ready_model_plan().ship_inputs()),
        # Run last: this job edits the source, so a later job would record uncommitted changes.
        reports=targets.requested_reports,
    log:
        "logs/ship.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        notes=lambda wildcards: targets.ready_model_plan().dataset_notes(),
    script:
        "../scripts/ship.py"
