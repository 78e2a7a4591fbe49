rule decode_orders:
    """Order one part of a split with one decoder, under one numbering."""
    input:
        scores=lambda w: joined("scores", w.dataset, w.scorer),
    output:
        predictions=directory(
            "data/_store/predictions/{dataset}/{scorer}_parts/{decoder}/{indexing}/{part}/{key}"
        ),
    log:
        LOGS / "decode_orders/{dataset}/{scorer}/{decoder}/{indexing}/{part}/{key}.log",
    benchmark:
        LOGS / "decode_orders/{dataset}/{scorer}/{decoder}/{indexing}/{part}/{key}.tsv"
    resources:
        **request("decode"),
    params:
        function=lambda w: decoder_function(w.decoder),
        settings=decoding,
        code=lambda w: decoder_code(w.decoder),
    script:
        "../scripts/decode_orders.py"


rule rerank:
    """Let a language model choose among each document's best orders, under every numbering."""
    input:
        scores=lambda w: joined("scores", w.dataset, w.scorer),
        splits=lambda w: split_of(w.dataset),
        model=lambda w: reranking_model(w.dataset, w.scorer),
    output:
        predictions=directory("data/_store/predictions/{dataset}/{scorer}_parts/reranked/{key}"),
    log:
        LOGS / "rerank/{dataset}/{scorer}/{key}.log",
    benchmark:
        LOGS / "rerank/{dataset}/{scorer}/{key}.tsv"
    threads: lambda w: share_of_cores("rerank")
    resources:
        **request("score"),
        gpu=gpus(),
    params:
        settings=lambda w: reranking(),
        decoding=Input(settings.decode, settings.decode.model_dump(include=READ_BY_RERANKER)),
        split=SPLIT,
        code=code(*RERANKER),
    script:
        "../scripts/rerank.py"


rule measure_mending:
    """Try `insert` and `check` on documents with a sentence taken out, moved, or left alone."""
    input:
        model=lambda w: checking_model(w.dataset),
        splits=lambda w: split_of(w.dataset),
    output:
        trials=directory("data/_store/predictions/{dataset}/set_parts/mending/{key}"),
    log:
        LOGS / "measure_mending/{dataset}/{key}.log",
    benchmark:
        LOGS / "measure_mending/{dataset}/{key}.tsv"
    threads: lambda w: share_of_cores("measure_mending")
    resources:
        **request("score"),
        gpu=gpus(),
    params:
        settings=lambda w: mending("max_dev_documents", "false_alarms"),
        rerank=bool(experiment.rerank),
        split=SPLIT,
        code=code(*MENDER),
    script:
        "../scripts/measure_mending.py"


rule join:
    """Put the pieces of one scorer's scores, or of its predictions, in one file."""
    input:
        pieces=pieces,
    output:
        table=directory("data/_store/{kind,scores|predictions}/{dataset}/{scorer}/{key}"),
    log:
        LOGS / "join/{dataset}/{scorer}/{kind}/{key}.log",
    benchmark:
        LOGS / "join/{dataset}/{scorer}/{kind}/{key}.tsv"
    localrule: True
    params:
        code=code("parts.py"),
    script:
        "../scripts/join.py"


rule decode_selections:
    """Run every selection decoder on every graph. It measures time, so it takes all cores."""
    input:
        graphs=lambda w: result("build_graphs", dataset=w.dataset),
    output:
        paths=directory("data/_store/predictions/{dataset}/{key}"),
    log:
        LOGS / "decode_selections/{dataset}/{key}.log",
    benchmark:
        LOGS / "decode_selections/{dataset}/{key}.tsv"
    threads: lambda w: all_cores()
    resources:
        **request("decode"),
    params:
        settings=settings.select,
        code=code(
            *SELECTOR, "evaluation/selecting.py", "evaluation/paths.py", "generation/graphs.py"
        ),
    script:
        "../scripts/decode_selections.py"
