rule train_phraser:
    """Fit the model that titles a text with a phrase of it."""
    input:
        splits=lambda w: uncapped_split_of(w.dataset),
    output:
        model=directory("data/_store/models/_phrasers/{dataset}/{key}"),
    log:
        LOGS / "train_phraser/{dataset}/{key}.log",
    benchmark:
        LOGS / "train_phraser/{dataset}/{key}.tsv"
    threads: lambda w: share_of_cores("train_phraser")
    resources:
        **request("train"),
        gpu=gpus(),
    params:
        settings=lambda w: reranking(),
        code=code(*PHRASER),
    script:
        "../scripts/train_phraser.py"


rule write_texts:
    """Write each title or summary as the commands do, with and without the language model."""
    input:
        splits=lambda w: split_of(w.dataset),
        model=lambda w: writing_model(w.dataset),
        transitions=lambda w: transitions(w.dataset),
    output:
        texts=directory("data/_store/predictions/_written/{dataset}/{key}"),
    log:
        LOGS / "write_texts/{dataset}/{key}.log",
    benchmark:
        LOGS / "write_texts/{dataset}/{key}.tsv"
    threads: lambda w: share_of_cores("write_texts")
    resources:
        **request("score"),
        gpu=gpus(),
    params:
        settings=lambda w: reranking(),
        max_k=lambda w: getattr(datasets[w.dataset], "max_k", None),
        split=SPLIT,
        code=code(*WRITER),
    script:
        "../scripts/write_texts.py"
