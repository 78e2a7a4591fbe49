# Score the test split, or the dev split under `score.split: dev`.
#
# {model} is DATASET/SCORER, where DATASET is the dataset's `model_of` if it has one, or
# general/ready for the package's ready model. It is never one of the copies that `fit_` rules make.


rule score_documents:
    """Compute one model's score matrices for the documents in one part of a split."""
    input:
        split=paths("data/{experiment}/corpora/splits/{dataset}/{split}.parquet", split=SPLIT),
        model=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.model),
    output:
        scores=update("data/{experiment}/scores/{dataset}/{scorer}_parts/{part}/scores.parquet"),
        record=update("data/{experiment}/scores/{dataset}/{scorer}_parts/{part}/record.json"),
    log:
        "logs/{experiment}/score_documents/{dataset}/{scorer}/{part}.log",
    benchmark:
        "logs/{experiment}/score_documents/{dataset}/{scorer}/{part}.tsv"
    priority: 2  # above training, so that decoding can run during the next training job
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("score_documents")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        settings=settings.score.model_dump(),
        code=code_of("score_documents", plan.loading_code),
    script:
        "../scripts/score_documents.py"


rule import_own:
    """Check a user's scores, predictions or replies against a split, and convert them."""
    input:
        split=paths("data/{experiment}/corpora/splits/{dataset}/{split}.parquet", split=SPLIT),
        # The file is either downloaded, as the corpus DATASET.SCORER, or is local, in corpora/.
        downloaded=paths(
            "data/{experiment}/corpora/downloads/{corpus}/record.json", corpus=plan.own_download
        ),
        local=plan.own_local_file,
        # For a chat model's replies, the answers to the prompts.
        gold=paths(
            "data/{experiment}/corpora/prompts/{dataset}/gold.jsonl",
            dataset=plan.dataset_if_replies,
        ),
    output:
        table=update("data/{experiment}/{kind}/{dataset}/{scorer}_parts/own/{kind}.parquet"),
        record=update("data/{experiment}/{kind}/{dataset}/{scorer}_parts/own/record.json"),
    log:
        "logs/{experiment}/import_own/{kind}/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/import_own/{kind}/{dataset}/{scorer}.tsv"
    wildcard_constraints:
        kind="scores|predictions",
    priority: 3
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("score"),
    params:
        data=plan.own_file,
        code=code_of("import_own"),
    script:
        "../scripts/import_own.py"


rule gather_scores:
    """Join the parts of one scorer's scores, in a folder that holds no corpus text."""
    input:
        # {part} is 1 to `score.parts`, or `own` for imported scores, which have no model.
        parts=paths(
            "data/{experiment}/scores/{dataset}/{scorer}_parts/{part}/scores.parquet",
            part=plan.score_parts,
        ),
        counts="data/{experiment}/corpora/splits/{dataset}/counts.json",
        model=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.scoring_model),
    output:
        # The job also copies the model card, with the learning curve, to card.json. So this
        # folder holds all that decoding and the report need.
        scores=update("data/{experiment}/scores/{dataset}/{scorer}/scores.parquet"),
        counts=update("data/{experiment}/scores/{dataset}/{scorer}/counts.json"),
        record=update("data/{experiment}/scores/{dataset}/{scorer}/record.json"),
    log:
        "logs/{experiment}/gather_scores/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/gather_scores/{dataset}/{scorer}.tsv"
    priority: 2
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        code=code_of("gather_scores"),
    script:
        "../scripts/gather_scores.py"
