rule train_scorer:
    """Fine-tune one scorer of orders on one dataset, and keep the weights that do best on dev."""
    input:
        splits=lambda w: uncapped_split_of(w.dataset),
        start=starting_model,
        after=own_files_first,
    output:
        model=directory("data/_store/models/{dataset}/{scorer}/{key}"),
    log:
        LOGS / "train_scorer/{dataset}/{scorer}/{key}.log",
    benchmark:
        LOGS / "train_scorer/{dataset}/{scorer}/{key}.tsv"
    wildcard_constraints:
        scorer=rf"(?:{'|'.join(SCORERS)})(?:_seed\d+)?",
    threads: lambda w: share_of_cores("train_scorer")
    resources:
        **request("train"),
        gpu=gpus(),
    params:
        trainer=lambda w: SCORERS[scorer_of(w.scorer)].trainer,
        settings=lambda w: training(w.dataset, w.scorer),
        encoder=lambda w: encoder_input(
            training(w.dataset, w.scorer).encoder, settings.local_folder
        ),
        code=lambda w: code(*scorer_code(w.scorer)),
    script:
        "../scripts/train_scorer.py"


rule copy_ready:
    """Put the package's ready model where a trained one would be."""
    output:
        model=directory("data/_store/models/general/ready/{key}"),
    log:
        LOGS / "copy_ready/{key}.log",
    benchmark:
        LOGS / "copy_ready/{key}.tsv"
    localrule: True
    params:
        model=lambda w: local_input(READY.parent, READY.name),
    script:
        "../scripts/copy_ready.py"


rule fit_reranker:
    """Copy a model, with a reranker's weights and list size as they do best on dev."""
    input:
        model=lambda w: model_of(w.dataset, w.scorer),
        splits=lambda w: uncapped_split_of(w.dataset),
    output:
        model=directory("data/_store/models/{dataset}/{scorer}_reranking/{key}"),
    log:
        LOGS / "fit_reranker/{dataset}/{scorer}/{key}.log",
    benchmark:
        LOGS / "fit_reranker/{dataset}/{scorer}/{key}.tsv"
    threads: lambda w: share_of_cores("fit_reranker")
    resources:
        **request("score"),
        gpu=gpus(),
    params:
        settings=lambda w: reranking(),
        code=lambda w: code(*scoring_code(w.scorer), *RERANKER),
    script:
        "../scripts/fit_reranker.py"


rule fit_checker:
    """Copy a set model, with the trust in a given order that leaves most dev documents alone."""
    input:
        model=lambda w: unchecked_model(w.dataset),
        splits=lambda w: uncapped_split_of(w.dataset),
    output:
        model=directory("data/_store/models/{dataset}/checking/{key}"),
    log:
        LOGS / "fit_checker/{dataset}/{key}.log",
    benchmark:
        LOGS / "fit_checker/{dataset}/{key}.tsv"
    threads: lambda w: share_of_cores("fit_checker")
    resources:
        **request("score"),
        gpu=gpus(),
    params:
        settings=lambda w: mending("max_documents"),
        code=code(*MENDER),
    script:
        "../scripts/fit_checker.py"


rule train_selector:
    """Fit the model of titles or of summaries."""
    input:
        splits=lambda w: uncapped_split_of(w.dataset),
        transitions=lambda w: transitions(w.dataset),
        after=own_files_first,
    output:
        model=directory("data/_store/models/{dataset}/{key}"),
    log:
        LOGS / "train_selector/{dataset}/{key}.log",
    benchmark:
        LOGS / "train_selector/{dataset}/{key}.tsv"
    resources:
        **request("train"),
        gpu=lambda w: gpus() * len(transitions(w.dataset)),
    params:
        scorer=lambda w: transition_scorer(w.dataset),
        settings=lambda w: (
            SummaryGraphs.part_of(datasets[w.dataset]) if transitions(w.dataset) else None
        ),
        code=lambda w: selector_code(w.dataset, "!generation/*/cases.py"),
    script:
        "../scripts/train_selector.py"
