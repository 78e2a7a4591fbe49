rule train_phraser:
    """Fit the model that titles a text with a phrase of it."""
    input:
        splits=planned(Plan.uncapped_splits),
    output:
        model=directory("data/_store/models/_phrasers/{dataset}/{key}"),
    log:
        "logs/train_phraser/{dataset}/{key}.log",
    benchmark:
        "logs/train_phraser/{dataset}/{key}.tsv"
    threads: results.share_of_cores
    resources:
        **reserve("train", gpu=True),
    params:
        settings=planned(Plan.reranking),
    script:
        "../scripts/train_phraser.py"


rule write_texts:
    """Write each title or summary as the commands do, with and without the language model."""
    input:
        splits=made_by("cap_test"),
        model=planned(Plan.writing_model),
        transitions=planned(Plan.transitions),
    output:
        texts=directory("data/_store/predictions/_written/{dataset}/{key}"),
    log:
        "logs/write_texts/{dataset}/{key}.log",
    benchmark:
        "logs/write_texts/{dataset}/{key}.tsv"
    threads: results.share_of_cores
    resources:
        **reserve("score", gpu=True),
    params:
        settings=planned(Plan.reranking),
        caps=planned(Plan.graph_caps),
        split=settings.score.split,
        scorer_code=planned(Plan.transitions_code),
    script:
        "../scripts/write_texts.py"
