rule score_documents:
    """Turn one part of a split into matrices of scores, with one model."""
    input:
        splits=made_by("cap_test"),
        model=planned(Plan.model),
        after=results.own_files_first,
    output:
        scores=directory("data/_store/scores/{dataset}/{scorer}_parts/{part}/{key}"),
    log:
        "logs/score_documents/{dataset}/{scorer}/{part}/{key}.log",
    benchmark:
        "logs/score_documents/{dataset}/{scorer}/{part}/{key}.tsv"
    priority: 2  # before the next training, so that decoding can run beside that
    threads: results.share_of_cores
    resources:
        **reserve("score", gpu=True),
    params:
        settings=settings.score,
        scorer_code=planned(Plan.loading_code),
    script:
        "../scripts/score_documents.py"


rule import_own:
    """Check a user's scores or predictions against a split, and store them as ours are."""
    input:
        splits=made_by("cap_test"),
        downloads=planned(Plan.own_downloads),
    output:
        table=directory("data/_store/{kind,scores|predictions}/{dataset}/{scorer}_parts/own/{key}"),
    log:
        "logs/import_own/{dataset}/{scorer}/{kind}/{key}.log",
    benchmark:
        "logs/import_own/{dataset}/{scorer}/{kind}/{key}.tsv"
    priority: 3
    resources:
        **reserve("score"),
    params:
        file=planned(Plan.own_file),
        split=settings.score.split,
    script:
        "../scripts/import_own.py"


rule build_graphs:
    """Turn each section or set of reviews into a graph of words or sentences."""
    input:
        splits=made_by("cap_test"),
        model=made_by("train_selector"),
        transitions=planned(Plan.transitions),
    output:
        graphs=directory("data/_store/scores/{dataset}/{key}"),
    log:
        "logs/build_graphs/{dataset}/{key}.log",
    benchmark:
        "logs/build_graphs/{dataset}/{key}.tsv"
    resources:
        **reserve("score", gpu=Plan.transitions),
    params:
        caps=planned(Plan.graph_caps),
        split=settings.score.split,
        scorer_code=planned(Plan.transitions_code),
    script:
        "../scripts/build_graphs.py"
