rule score_documents:
    """Turn one part of a split into matrices of scores, with one model."""
    input:
        splits=lambda w: split_of(w.dataset),
        model=lambda w: model_of(w.dataset, w.scorer),
        after=own_files_first,
    output:
        scores=directory("data/_store/scores/{dataset}/{scorer}_parts/{part}/{key}"),
    log:
        LOGS / "score_documents/{dataset}/{scorer}/{part}/{key}.log",
    benchmark:
        LOGS / "score_documents/{dataset}/{scorer}/{part}/{key}.tsv"
    threads: lambda w: share_of_cores("score_documents")
    resources:
        **request("score"),
        gpu=gpus(),
    params:
        scorer=lambda w: SCORERS[scorer_of(w.scorer)].model,
        settings=settings.score,
        code=lambda w: code(
            *scoring_code(w.scorer), "scoring/scores.py", "scoring/stage.py", "parts.py"
        ),
    script:
        "../scripts/score_documents.py"


rule import_own:
    """Check a user's scores or predictions against a split, and store them as ours are."""
    input:
        splits=lambda w: split_of(w.dataset),
        downloads=lambda w: downloads(f"{w.dataset}.{w.scorer}"),
    output:
        table=directory("data/_store/{kind,scores|predictions}/{dataset}/{scorer}_parts/own/{key}"),
    log:
        LOGS / "import_own/{dataset}/{scorer}/{kind}/{key}.log",
    benchmark:
        LOGS / "import_own/{dataset}/{scorer}/{kind}/{key}.tsv"
    priority: 1
    resources:
        **request("score"),
    params:
        file=lambda w: own_file(w.dataset, w.scorer),
        split=SPLIT,
        code=code(*OWN_SCORES, *OWN_PREDICTIONS, "corpora/documents.py"),
    script:
        "../scripts/import_own.py"


rule build_graphs:
    """Turn each section or set of reviews into a graph of words or sentences."""
    input:
        splits=lambda w: split_of(w.dataset),
        model=lambda w: result("train_selector", dataset=w.dataset),
        transitions=lambda w: transitions(w.dataset),
    output:
        graphs=directory("data/_store/scores/{dataset}/{key}"),
    log:
        LOGS / "build_graphs/{dataset}/{key}.log",
    benchmark:
        LOGS / "build_graphs/{dataset}/{key}.tsv"
    resources:
        **request("score"),
        gpu=lambda w: gpus() * len(transitions(w.dataset)),
    params:
        scorer=lambda w: transition_scorer(w.dataset),
        caps=lambda w: datasets[w.dataset].model_dump(include={"max_vertices", "max_k"}),
        split=SPLIT,
        code=lambda w: selector_code(w.dataset),
    script:
        "../scripts/build_graphs.py"
