rule decode_orders:
    """Order one part of a split with one decoder, under one numbering."""
    input:
        scores=made_by("join", kind="scores"),
    output:
        predictions=directory(
            "data/_store/predictions/{dataset}/{scorer}_parts/{decoder}/{indexing}/{part}/{key}"
        ),
    log:
        "logs/decode_orders/{dataset}/{scorer}/{decoder}/{indexing}/{part}/{key}.log",
    benchmark:
        "logs/decode_orders/{dataset}/{scorer}/{decoder}/{indexing}/{part}/{key}.tsv"
    resources:
        **reserve("decode"),
    params:
        function=planned(Plan.decoder_function),
        settings=planned(Plan.decoding),
        decoder_code=planned(Plan.decoder_code),
    script:
        "../scripts/decode_orders.py"


rule rerank:
    """Let a language model choose among each document's best orders, under every numbering."""
    input:
        scores=made_by("join", kind="scores"),
        splits=made_by("cap_test"),
        model=planned(Plan.reranking_model),
    output:
        predictions=directory("data/_store/predictions/{dataset}/{scorer}_parts/reranked/{key}"),
    log:
        "logs/rerank/{dataset}/{scorer}/{key}.log",
    benchmark:
        "logs/rerank/{dataset}/{scorer}/{key}.tsv"
    threads: results.share_of_cores
    resources:
        **reserve("score", gpu=True),
    params:
        settings=planned(Plan.reranking),
        decoding=planned(Plan.decoding_for_reranker),
        split=settings.score.split,
    script:
        "../scripts/rerank.py"


rule measure_mending:
    """Try `insert` and `check` on documents with a sentence taken out, moved, or left alone."""
    input:
        model=planned(Plan.checking_model),
        splits=planned(Plan.uncapped_splits),
    output:
        trials=directory("data/_store/predictions/{dataset}/set_parts/mending/{key}"),
    log:
        "logs/measure_mending/{dataset}/{key}.log",
    benchmark:
        "logs/measure_mending/{dataset}/{key}.tsv"
    threads: results.share_of_cores
    resources:
        **reserve("score", gpu=True),
    params:
        settings=planned(Plan.mending_trials),
        rerank=planned(Plan.is_reranked),
        split=settings.score.split,
        scorer_code=planned(Plan.mender_code),
    script:
        "../scripts/measure_mending.py"


rule join:
    """Put the pieces of one scorer's scores, or of its predictions, in one file."""
    input:
        pieces=planned(Plan.pieces),
    output:
        table=directory("data/_store/{kind,scores|predictions}/{dataset}/{scorer}/{key}"),
    log:
        "logs/join/{dataset}/{scorer}/{kind}/{key}.log",
    benchmark:
        "logs/join/{dataset}/{scorer}/{kind}/{key}.tsv"
    localrule: True
    script:
        "../scripts/join.py"


rule decode_selections:
    """Run every selection decoder on every graph. It measures time, so it takes all cores."""
    input:
        graphs=made_by("build_graphs"),
    output:
        paths=directory("data/_store/predictions/{dataset}/{key}"),
    log:
        "logs/decode_selections/{dataset}/{key}.log",
    benchmark:
        "logs/decode_selections/{dataset}/{key}.tsv"
    threads: results.all_cores
    resources:
        **reserve("decode"),
    params:
        settings=settings.select,
    script:
        "../scripts/decode_selections.py"
