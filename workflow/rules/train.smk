rule train_scorer:
    """Fine-tune one scorer of orders on one dataset, and keep the weights that do best on dev."""
    input:
        splits=planned(Plan.uncapped_splits),
        start=planned(Plan.starting_model),
        after=results.own_files_first,
    output:
        model=directory("data/_store/models/{dataset}/{scorer}/{key}"),
    log:
        "logs/train_scorer/{dataset}/{scorer}/{key}.log",
    benchmark:
        "logs/train_scorer/{dataset}/{scorer}/{key}.tsv"
    wildcard_constraints:
        scorer=rf"(?:{'|'.join(SCORERS)})(?:_seed\d+)?",
    priority: 1  # a GPU must not wait for the cores that decoding takes
    threads: results.share_of_cores
    resources:
        **reserve("train", gpu=True),
    params:
        kind=planned(Plan.scorer_kind),
        settings=planned(Plan.training),
        encoder=planned(Plan.encoder),
        scorer_code=planned(Plan.training_code),
    script:
        "../scripts/train_scorer.py"


rule copy_ready:
    """Put the package's ready model where a trained one would be."""
    input:
        after=results.force_if_due,
    output:
        model=directory("data/_store/models/general/ready/{key}"),
    log:
        "logs/copy_ready/{key}.log",
    benchmark:
        "logs/copy_ready/{key}.tsv"
    localrule: True
    params:
        model=planned(Plan.ready_model),
    script:
        "../scripts/copy_ready.py"


rule fit_reranker:
    """Copy a model, with a reranker's weights and list size as they do best on dev."""
    input:
        model=planned(Plan.model),
        splits=planned(Plan.uncapped_splits),
    output:
        model=directory("data/_store/models/{dataset}/{scorer}_reranking/{key}"),
    log:
        "logs/fit_reranker/{dataset}/{scorer}/{key}.log",
    benchmark:
        "logs/fit_reranker/{dataset}/{scorer}/{key}.tsv"
    threads: results.share_of_cores
    resources:
        **reserve("score", gpu=True),
    params:
        settings=planned(Plan.reranking),
        scorer_code=planned(Plan.loading_code),
    script:
        "../scripts/fit_reranker.py"


rule read_lessons:
    """List the best orders of documents that a model has not seen, and read each list."""
    input:
        model=planned(Plan.unjudged_model),
        splits=planned(Plan.lesson_splits),
    output:
        lessons=directory("data/_store/models/{dataset}/{scorer}_lessons/{key}"),
    log:
        "logs/read_lessons/{dataset}/{scorer}/{key}.log",
    benchmark:
        "logs/read_lessons/{dataset}/{scorer}/{key}.tsv"
    threads: results.share_of_cores
    resources:
        **reserve("train", gpu=True),
    params:
        settings=planned(Plan.reranking),
        scorer_code=planned(Plan.loading_code),
    script:
        "../scripts/read_lessons.py"


rule fit_judge:
    """Copy a model, with a judge that has learnt to pick the right order from those lists."""
    input:
        model=planned(Plan.unjudged_model),
        lessons=made_by("read_lessons"),
    output:
        model=directory("data/_store/models/{dataset}/{scorer}_judging/{key}"),
    log:
        "logs/fit_judge/{dataset}/{scorer}/{key}.log",
    benchmark:
        "logs/fit_judge/{dataset}/{scorer}/{key}.tsv"
    resources:
        **reserve("train"),
    params:
        settings=planned(Plan.reranking),
    script:
        "../scripts/fit_judge.py"


rule fit_checker:
    """Copy a set model, with the trust in a given order that keeps false alarms on dev rare."""
    input:
        model=planned(Plan.unchecked_model),
        splits=planned(Plan.checker_splits),
    output:
        model=directory("data/_store/models/{dataset}/checking/{key}"),
    log:
        "logs/fit_checker/{dataset}/{key}.log",
    benchmark:
        "logs/fit_checker/{dataset}/{key}.tsv"
    threads: results.share_of_cores
    resources:
        **reserve("score", gpu=True),
    params:
        settings=planned(Plan.checker_fitting),
        scorer_code=planned(Plan.mender_code),
    script:
        "../scripts/fit_checker.py"


rule train_selector:
    """Fit the model of titles or of summaries."""
    input:
        splits=planned(Plan.uncapped_splits),
        transitions=planned(Plan.transitions),
        after=results.own_files_first,
    output:
        model=directory("data/_store/models/{dataset}/{key}"),
    log:
        "logs/train_selector/{dataset}/{key}.log",
    benchmark:
        "logs/train_selector/{dataset}/{key}.tsv"
    resources:
        **reserve("train", gpu=Plan.transitions),
    params:
        settings=planned(Plan.summary_graphs),
        scorer_code=planned(Plan.transitions_code),
    script:
        "../scripts/train_selector.py"
